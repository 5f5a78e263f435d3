package dev.lockstep.dbt.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** A YAML 1.1 value, as dbt reads it, that knows its place. A missing key gives an absent value at its parent. */
public final class Yaml {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Resolver RESOLVER = new Resolver();
    private static final Set<String> TRUE = Set.of("true", "yes", "on");
    private static final Pattern DECIMAL = Pattern.compile("0|-?[1-9]\\d*");
    private static final int DEPTH = 100;
    private static final long EXPANDED_VALUES = 10_000_000;

    private final Place place;
    private final String label;
    private final @Nullable Node node;
    private @Nullable Map<String, Yaml> entries;

    private Yaml(Place place, String label, @Nullable Node node) {
        this.place = place;
        this.label = label;
        this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    }

    public static Yaml read(TextFile file) {
        return parse(file.name(), file.read(), true);
    }

    /** For a file with passwords: the parser's own words may quote it, so they are left out. */
    public static Yaml readPrivate(TextFile file) {
        return parse(file.name(), file.read(), false);
    }

    public static Yaml parse(String name, String text) {
        return parse(name, text, true);
    }

    private static Yaml parse(String name, String text, boolean explain) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setNestingDepthLimit(DEPTH);
        StreamReader reader = new StreamReader(text);
        try {
            Node root = new Composer(new ParserImpl(reader, options), RESOLVER, options).getSingleNode();
            if (root != null) {
                check(name, root, 0, new IdentityHashMap<>());
            }
            return new Yaml(new Place(name, 1), "the file", root);
        } catch (MarkedYAMLException e) {
            Mark context = e.getContextMark();
            String opened =
                    context == null ? "" : " (" + e.getContext() + " from line " + (context.getLine() + 1) + ")";
            throw new Place(name, e.getProblemMark().getLine() + 1)
                    .error("is not valid YAML"
                            + (explain
                                    ? ": " + e.getProblem() + opened
                                    : "; check its quotes, and that it is indented with plain spaces"));
        } catch (YAMLException e) {
            throw Place.of(name).error("is not valid YAML: " + e.getMessage());
        }
    }

    /** Refuses repeated keys, and anchors that expand without end. Returns how many values the node expands to. */
    private static long check(String file, Node node, int depth, IdentityHashMap<Node, Long> anchors) {
        Long known = anchors.get(node);
        if (known != null) {
            return known;
        }
        if (depth > DEPTH) {
            throw placeOf(file, node).error("an anchor holds itself");
        }
        long size = 1;
        if (node instanceof SequenceNode list) {
            for (Node element : list.getValue()) {
                size += check(file, element, depth + 1, anchors);
            }
        } else if (node instanceof MappingNode map) {
            Set<String> keys = new HashSet<>();
            for (NodeTuple entry : map.getValue()) {
                if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                    throw placeOf(file, node)
                            .error("a key must be text; put quotes around a value that starts with {{");
                }
                if (!keys.add(key.getValue()) && !key.getTag().equals(Tag.MERGE)) {
                    throw placeOf(file, key).error("the key " + key.getValue() + " appears twice; keep one");
                }
                size += check(file, entry.getValueNode(), depth + 1, anchors);
            }
        }
        if (size > EXPANDED_VALUES) {
            throw placeOf(file, node).error("expands to more than the limit of " + EXPANDED_VALUES + " values");
        }
        if (node.getAnchor() != null) {
            anchors.put(node, size);
        }
        return size;
    }

    private static Place placeOf(String file, Node node) {
        return new Place(file, node.getStartMark().getLine() + 1);
    }

    public Place place() {
        return place;
    }

    public BadInput error(String problem) {
        return place.error(problem);
    }

    public boolean isPresent() {
        return node != null;
    }

    public boolean isDictionary() {
        return node instanceof MappingNode;
    }

    /** True for a date with a time of day, which Python would print in its own way. */
    public boolean isTimestamp() {
        return node instanceof ScalarNode scalar
                && scalar.getTag().equals(Tag.TIMESTAMP)
                && !scalar.getValue().matches("\\d{4}-\\d\\d-\\d\\d");
    }

    public Yaml get(String key) {
        Yaml value = entries().get(key);
        return value != null ? value : new Yaml(place, key, null);
    }

    public Yaml or(Yaml other) {
        return isPresent() ? this : other;
    }

    /** A dictionary's entries in order, with {@code <<} merged in. */
    public Map<String, Yaml> entries() {
        if (entries == null) {
            entries = node == null ? Map.of() : merged();
        }
        return entries;
    }

    private Map<String, Yaml> merged() {
        if (!(node instanceof MappingNode map)) {
            throw error(label + " must be a dictionary");
        }
        Map<String, Yaml> all = new LinkedHashMap<>();
        for (NodeTuple entry : map.getValue()) {
            ScalarNode key = (ScalarNode) entry.getKeyNode();
            Yaml value = new Yaml(placeOf(place.file(), key), key.getValue(), entry.getValueNode());
            if (key.getTag().equals(Tag.MERGE)) {
                value.elements().forEach(source -> source.entries().forEach(all::putIfAbsent));
            } else {
                all.put(key.getValue(), value);
            }
        }
        return all;
    }

    /** A list's elements, where any other value counts as a list of one. */
    public List<Yaml> elements() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(element -> new Yaml(placeOf(place.file(), element), "each of " + label, element))
                    .toList();
        }
        return node == null ? List.of() : List.of(this);
    }

    /** A single value, as it was typed. */
    public String text() {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw error(label + (node == null ? " is missing" : " must be a single value"));
    }

    public JsonNode json() {
        return json((text, at) -> JSON.textNode(text));
    }

    /** The whole value, with each text in it replaced by what {@code render} makes of it. */
    public JsonNode json(BiFunction<String, Place, JsonNode> render) {
        if (node instanceof MappingNode) {
            ObjectNode object = JSON.objectNode();
            entries().forEach((key, value) -> object.set(key, value.json(render)));
            return object;
        }
        if (node instanceof SequenceNode) {
            ArrayNode array = JSON.arrayNode();
            elements().forEach(element -> array.add(element.json(render)));
            return array;
        }
        if (node == null) {
            return JSON.nullNode();
        }
        Tag tag = node.getTag();
        // Python takes 1e3 for text: its floats need a point, and a sign in the exponent.
        boolean decimal = tag.equals(Tag.FLOAT) && text().matches("[-+]?[\\d_]*\\.[\\d_]*([eE][-+]\\d+)?");
        return decimal || tag.equals(Tag.INT) || tag.equals(Tag.BOOL) ? typed(node) : render.apply(text(), place);
    }

    /** The library's constructor seeks a logger in every jar, so the usual values do without it. */
    private JsonNode typed(Node scalar) {
        if (scalar.getTag().equals(Tag.BOOL)) {
            return JSON.booleanNode(TRUE.contains(text().toLowerCase(Locale.ROOT)));
        }
        try {
            Object value = DECIMAL.matcher(text()).matches() ? text() : Scalars.SHARED.construct(scalar);
            return value instanceof Double number
                    ? JSON.numberNode(number)
                    : JSON.numberNode(new BigInteger(String.valueOf(value)));
        } catch (NumberFormatException e) {
            throw error(label + " is not a valid number; put it in quotes if it is text");
        }
    }

    private static final class Scalars extends SafeConstructor {
        static final Scalars SHARED = new Scalars();

        Scalars() {
            super(new LoaderOptions());
        }

        Object construct(Node scalar) {
            return getConstructor(scalar).construct(scalar);
        }
    }
}
