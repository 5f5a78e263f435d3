package dev.lockstep.localwarehouse.engine;

import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import dev.lockstep.localwarehouse.sql.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.IterativeParseTreeWalker;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.IdentifierReferenceContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableAliasContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParserBaseListener;
import org.jspecify.annotations.Nullable;

/** Finds where a statement names relations and functions, and puts there what an {@link Expansion} makes of them. */
final class References extends SqlBaseParserBaseListener {
    private final Syntax syntax;
    private final Expansion expansion;
    private final String target;
    private final Set<String> unaliased = new HashSet<>();
    private final List<ParserRuleContext> qualifiers = new ArrayList<>();

    private References(Syntax syntax, Expansion expansion, String target) {
        this.syntax = syntax;
        this.expansion = expansion;
        this.target = target;
    }

    static String replace(Syntax syntax, Expansion expansion, String target) {
        References references = new References(syntax, expansion, target);
        new IterativeParseTreeWalker().walk(references, syntax.tree());
        references.shortenQualifiers();
        return syntax.text().getText();
    }

    @Override
    public void enterTableName(SqlBaseParser.TableNameContext table) {
        SqlBaseParser.TemporalClauseContext time = table.temporalClause();
        if (time != null && time.version() == null) {
            throw SqlError.notEmulated("TIMESTAMP AS OF");
        }
        if (time != null) {
            syntax.replace(time, "");
        }
        Integer version = time == null ? null : Integer.valueOf(time.version().getText());
        source(table.identifierReference(), table.tableAlias(), version);
    }

    @Override
    public void enterTable(SqlBaseParser.TableContext table) {
        read(table.identifierReference(), null).ifPresent(query -> syntax.replace(table, "(" + query + ")"));
    }

    @Override
    public void enterMergeIntoTable(SqlBaseParser.MergeIntoTableContext merge) {
        substitute(merge.target, merge.targetAlias, target);
        if (merge.source != null) {
            source(merge.source, merge.sourceAlias, null);
        }
    }

    @Override
    public void enterUpdateTable(SqlBaseParser.UpdateTableContext update) {
        substitute(update.identifierReference(), update.tableAlias(), target);
    }

    @Override
    public void enterDeleteFromTable(SqlBaseParser.DeleteFromTableContext delete) {
        substitute(delete.identifierReference(), delete.tableAlias(), target);
    }

    @Override
    public void enterFunctionCall(SqlBaseParser.FunctionCallContext call) {
        List<String> name = parts(call.functionName());
        String simple = Quote.folded(String.join(".", name));
        Optional<String> value = call.argument.isEmpty() ? expansion.sessionValue(simple) : Optional.empty();
        if (value.isPresent()) {
            syntax.replace(call, value.get());
        } else if (simple.equals("is_account_group_member") || simple.equals("is_member")) {
            syntax.text()
                    .replace(
                            call.start,
                            call.LEFT_PAREN(0).getSymbol(),
                            "array_contains(" + expansion.identities() + ", ");
        } else {
            expansion.function(name).ifPresent(defined -> syntax.replace(call.functionName(), defined));
        }
    }

    @Override
    public void enterCurrentLike(SqlBaseParser.CurrentLikeContext current) {
        expansion.sessionValue(current.getText()).ifPresent(value -> syntax.replace(current, value));
    }

    @Override
    public void enterDereference(SqlBaseParser.DereferenceContext column) {
        if (column.base instanceof SqlBaseParser.DereferenceContext) {
            qualifiers.add(column.base);
        }
    }

    @Override
    public void enterStar(SqlBaseParser.StarContext star) {
        if (star.qualifiedName() != null) {
            qualifiers.add(star.qualifiedName());
        }
    }

    /** A relation is now known by its last name alone, so {@code schema.table.column} must lose its schema. */
    private void shortenQualifiers() {
        for (ParserRuleContext qualifier : qualifiers) {
            if (Token.split(qualifier.getText()).stream().allMatch(token -> token.isIdentifier() || token.is("."))) {
                List<String> parts = parts(qualifier);
                if ((parts.size() == 2 || parts.size() == 3)
                        && unaliased.contains(expansion.resolve(parts).toString())) {
                    syntax.replace(qualifier, Quote.name(parts.get(parts.size() - 1)));
                }
            }
        }
    }

    private void source(IdentifierReferenceContext name, TableAliasContext alias, @Nullable Integer version) {
        read(name, version).ifPresent(query -> substitute(name, alias, "(" + query + ")"));
    }

    private void substitute(IdentifierReferenceContext name, TableAliasContext alias, String replacement) {
        if (alias.strictIdentifier() == null) {
            List<String> parts = parts(name);
            unaliased.add(expansion.resolve(parts).toString());
            syntax.replace(name, replacement + " AS " + Quote.name(parts.get(parts.size() - 1)));
        } else {
            syntax.replace(name, replacement);
        }
    }

    private Optional<String> read(IdentifierReferenceContext name, @Nullable Integer version) {
        List<String> parts = parts(name);
        return parts.size() == 1 && isCommonTable(parts.get(0), name)
                ? Optional.empty()
                : Optional.of(expansion.relation(parts, version));
    }

    /** Whether an enclosing WITH defines the name before this place, or anywhere if it is RECURSIVE. */
    private static boolean isCommonTable(String name, ParserRuleContext place) {
        for (ParserRuleContext scope = place; scope != null; scope = scope.getParent()) {
            SqlBaseParser.CtesContext with = scope.getRuleContext(SqlBaseParser.CtesContext.class, 0);
            if (with != null
                    && with.namedQuery().stream()
                            .filter(query -> with.RECURSIVE() != null
                                    || query.stop.getTokenIndex() < place.start.getTokenIndex())
                            .anyMatch(query -> parts(query.name).get(0).equalsIgnoreCase(name))) {
                return true;
            }
        }
        return false;
    }

    private static List<String> parts(ParserRuleContext name) {
        Cursor cursor = new Cursor(name.getText());
        if (cursor.accept("IDENTIFIER (")) {
            return new Cursor(cursor.string()).parts();
        }
        List<String> parts = cursor.parts();
        cursor.end();
        return parts;
    }
}
