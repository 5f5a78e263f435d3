package dev.lockstep.core.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LexerTest {
    @Test
    void nothingInQuotesOrCommentsIsCode() {
        assertThat(texts(new Lexer(), "select 'a;''b\\'' /* x /* y */ ; */ , `c``;` -- d;\n from \"t\";;"))
                .containsExactly("select", "'a;''b\\''", ",", "`c``;`", "from", "\"t\"");
    }

    @Test
    void dialectsHaveMore() {
        Lexer clickHouse = new Lexer(
                Lexer.Feature.MORE_LINE_COMMENTS, Lexer.Feature.DOLLAR_STRINGS, Lexer.Feature.ESCAPES_IN_BACKTICKS);
        assertThat(texts(clickHouse, "$a$ ' $a$ `\\`` # x\n// y\nz")).containsExactly("$a$ ' $a$", "`\\``", "z");
        assertThat(texts(new Lexer(Lexer.Feature.RAW_STRINGS), "r'\\' `\\` for'x'"))
                .containsExactly("r'\\'", "`\\`", "for", "'x'");
    }

    @Test
    void whatIsUnclosedRunsToTheEnd() {
        assertThat(texts(new Lexer(), "a 'b\\")).containsExactly("a", "'b\\");
        assertThat(texts(new Lexer(), "a /* b")).containsExactly("a");
    }

    @Test
    void trimmedSqlCanBeFollowedByMore() {
        assertThat(new Lexer().trim("-- head\nselect 1 -- one\n, 2; -- tail")).isEqualTo("select 1 -- one\n, 2");
    }

    private static List<String> texts(Lexer lexer, String sql) {
        return lexer.code(sql).stream().map(Token::text).toList();
    }
}
