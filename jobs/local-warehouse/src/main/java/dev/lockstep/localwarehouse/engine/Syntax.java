package dev.lockstep.localwarehouse.engine;

import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.TokenStreamRewriter;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;

/** SQL as Spark's grammar reads it, with a way to edit its text. */
record Syntax(ParserRuleContext tree, TokenStreamRewriter text) {
    /** Tries the quick prediction mode first and the exact one after it, as Spark does. */
    static Syntax parse(String sql, Function<SqlBaseParser, ParserRuleContext> rule) {
        try {
            return parse(sql, rule, PredictionMode.SLL);
        } catch (SqlError e) {
            return parse(sql, rule, PredictionMode.LL);
        }
    }

    private static Syntax parse(String sql, Function<SqlBaseParser, ParserRuleContext> rule, PredictionMode mode) {
        SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
        lexer.removeErrorListeners();
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        SqlBaseParser parser = new SqlBaseParser(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(mode);
        try {
            return new Syntax(rule.apply(parser), new TokenStreamRewriter(tokens));
        } catch (ParseCancellationException e) {
            String near = e.getCause() instanceof RecognitionException cause
                    ? cause.getOffendingToken().getText()
                    : parser.getCurrentToken().getText();
            throw new SqlError("PARSE_SYNTAX_ERROR", "42601", "Syntax error at or near '" + near + "'.");
        }
    }

    void replace(ParserRuleContext part, String replacement) {
        text.replace(part.start, part.stop, replacement);
    }
}
