package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.BadInput;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JinjaTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            a {# note #} b => a  b
            a {#- note -#} b => ab
            a {{- 'x' -}} b => axb
            {{ true }} {{ none }} {{ -3 }} {{ 2.50 }} => True None -3 2.5
            {{ 'it\\'s' "\\d" }} => it's\\d
            {{ '}}' }} {a: UInt8} => }} {a: UInt8}
            {{ var('flag') }} {{ var('list') }} {{ var('sci') }} => True ['a', 1] 1e3
            {{ var('nested') }} => dev-7
            {{ var('missing', default=var('number'),) }} => 7
            {{ env_var('UNSET', '1.9') | int }} => 1
            {{ env_var('UNSET', '007') | as_number }} => 007
            {{ this }} {{ this.schema }} {{ target.type }} => `s`.`m` s clickhouse
            {% if is_incremental() %}a{% else %}b{% endif %} => b
            {{ config(settings={'a': {'b': 1}}) }}x => x
            """)
    void rendersAsJinjaDoes(String template, String sql) {
        Sample sample = Sample.empty(folder).project("""
                vars:
                  flag: yes
                  number: 7
                  sci: 1e3
                  list: [a, 1]
                  nested: "{{ target.name }}-{{ var('number') }}"
                """);
        assertThat(sample.model("m", template).model("m").getSql()).isEqualTo(sql);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            {% for x in y %}{% endfor %} => {% for %}
            {% set x = 1 %} => {% set %}
            {% if not is_incremental() %}{% endif %} => {% if %} other than
            {% if is_incremental() %}{% elif x %}{% endif %} => {% elif %}
            {{ cents(1) }} => the macro cents()
            {{ dbt_utils.star(this) }} => dbt_utils.star
            {{ 'a' | upper }} => the filter upper
            {{ 'a' ~ 'b' }} => `~` in an expression
            {{ var('x', (1, 2)) }} => `,` in an expression
            {{ var('x', {'a': 1}) }} => printing a value
            {{ ref('m', v=2) }} => ref() with v=
            {{ target.password }} => target.password
            {{ config(alias=this.name) }} => this in this position
            {% if is_incremental() %}{{ config(a=1) }}{% endif %} => config() within
            """)
    void namesWhatIsOutsideTheSubset(String template, String construct) {
        Sample.empty(folder)
                .model("m", "\nselect 1\n" + template)
                .refusal()
                .hasMessageStartingWith("models/m.sql:3: " + construct)
                .hasMessageContaining("outside the subset")
                .hasMessageContaining("lockstep compile");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '§', textBlock = """
            {{ ref('x') => {{ is never closed
            {{ ref('x) }} => a string in {{ }} is never closed
            {# note => {# is never closed
            {% if is_incremental() %} => {% if %} has no {% endif %}
            {% endif %} => {% endif %} has no {% if %}
            {{ source('x') }} => source() takes 2 arguments
            {{ var('x') }} => the variable x has no value
            {{ env_var('X') }} => the environment variable X is not set
            {{ 'ten' | int }} => the value before `| int` is not a number
            """)
    void pointsAtAMistake(String template, String problem) {
        Sample.empty(folder)
                .model("m", "select 1\n" + template)
                .refusal()
                .hasMessageStartingWith("models/m.sql:2: " + problem);
    }

    @Test
    void anyTextIsReadOrRefusedWithItsFile() {
        String[] pieces = ("{{ }} {% %} {# #} - ( ) [ ] { } , : = ' \" \\ | . 1 x \n this ref var config int if else"
                        + " endif is_incremental() target")
                .split(" ");
        Random random = new Random(5);
        Sample sample = Sample.empty(folder);
        for (int round = 0; round < 500; round++) {
            StringBuilder text = new StringBuilder("select {{");
            random.ints(random.nextInt(8), 0, pieces.length).forEach(index -> text.append(pieces[index]));
            try {
                assertThat(sample.model("m", text + "}}").model("m").getSql()).startsWith("select");
            } catch (BadInput e) {
                assertThat(e).hasMessageStartingWith("models/m.sql:");
            }
        }
        sample.model("m", "{{ " + "[".repeat(100_000)).refusal().hasMessageContaining("nested this deeply");
    }
}
