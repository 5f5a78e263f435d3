package dev.lockstep.databricks.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeaningTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | select sum(a) from t           | ((SELECT SUM( `a` ) /* total */ FROM t));
            true  | select cast(a as int), a::date | select CAST(a AS INT), a :: DATE
            true  | select "x"                     | select 'x'
            false | select 1 as total              | select 1 as Total
            false | select 'a'                     | select 'A'
            false | select 'a b'                   | select 'a  b'
            false | select v:end                   | select v:End
            false | select `null`                  | select null
            false | select a from t                | select /*+ REPARTITION(3) */ a from t
            false | (select 1) union (select 2)    | select 1) union (select 2
            """)
    void queries(boolean same, String one, String other) {
        assertThat(Meaning.ofQuery(one).equals(Meaning.ofQuery(other))).isEqualTo(same);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            true  | (f(A,b)!=0)         | F ( a , `B` ) <> 0
            true  | a == 1              | a = 1
            false | a = 'x'             | a = 'X'
            false | a >= 1              | a > 1
            false | (a or b) and (c)    | a or b and c
            """)
    void conditions(boolean same, String one, String other) {
        assertThat(Meaning.ofCondition(one).equals(Meaning.ofCondition(other))).isEqualTo(same);
    }
}
