package dev.cloakroom.connectors.xslt;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.sf.saxon.om.NodeInfo;
import net.sf.saxon.om.StructuredQName;
import net.sf.saxon.s9api.Axis;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XdmNode;
import net.sf.saxon.s9api.streams.Predicates;
import net.sf.saxon.s9api.streams.Steps;
import net.sf.saxon.trans.Mode;
import net.sf.saxon.trans.XPathException;
import net.sf.saxon.trans.rules.FailRuleSet;
import net.sf.saxon.trans.rules.TextOnlyCopyRuleSet;
import net.sf.saxon.type.ItemType;
import net.sf.saxon.type.Type;
import net.sf.saxon.type.gnode.NamedXNodeType;

/**
 * Detects input that no template in a stylesheet's default mode matches. XSLT would pass it to the built-in rules,
 * which give a wrong result and no error. Only the names in patterns are compared; predicates are not evaluated.
 */
final class UnmatchedTemplateCheck {
    private final Mode mode;
    private final List<ItemType> patterns = new ArrayList<>();

    /** The element names that appear literally in patterns, by their local part. */
    private final Map<String, StructuredQName> elementNames = new HashMap<>();

    UnmatchedTemplateCheck(Mode mode) throws XPathException {
        this.mode = mode;
        mode.processRules(rule -> patterns.add(rule.getPattern().getItemType()));
        for (ItemType pattern : patterns) {
            if (pattern instanceof NamedXNodeType named
                    && named.getNodeKind() == Type.ELEMENT
                    && named.getMatchingNodeName() != null) {
                elementNames.put(named.getMatchingNodeName().getLocalPart(), named.getMatchingNodeName());
            }
        }
    }

    /**
     * Returns the node to apply templates to. With {@code on-no-match="fail"} that is the root element, unless a
     * template matches the document node, because the document node itself would fail.
     */
    XdmNode startNode(XdmNode document) {
        return mode.getBuiltInRuleSet() instanceof FailRuleSet && !hasTemplate(document) ? root(document) : document;
    }

    /** Fails if a template has the local name of an element, but a namespace that the input does not use at all. */
    void requireSameNamespace(XdmNode document) throws SaxonApiException {
        Set<String> namespaces = new HashSet<>();
        // A declared namespace counts as used, because an optional element of it may be missing from this record.
        root(document)
                .axisIterator(Axis.NAMESPACE)
                .forEachRemaining(declared -> namespaces.add(declared.getStringValue()));
        Map<Integer, NodeInfo> candidates = new LinkedHashMap<>();
        for (Iterator<XdmNode> nodes = document.axisIterator(Axis.DESCENDANT); nodes.hasNext(); ) {
            NodeInfo node = nodes.next().getUnderlyingNode();
            if (node.getNodeKind() == Type.ELEMENT) {
                namespaces.add(node.getURI());
                if (elementNames.containsKey(node.getLocalPart())) {
                    candidates.putIfAbsent(node.getFingerprint(), node);
                }
            }
        }
        for (NodeInfo element : candidates.values()) {
            String expected =
                    requireNonNull(elementNames.get(element.getLocalPart())).getURI();
            if (!namespaces.contains(expected) && !hasNamedTemplate(element)) {
                throw new SaxonApiException("its template for " + element.getLocalPart() + " expects "
                        + describe(expected) + ", but that element is in " + describe(element.getURI())
                        + ". Use match=\"*:" + element.getLocalPart() + "\", or set xpath-default-namespace");
            }
        }
    }

    /**
     * Fails if the stylesheet has templates for named elements and none of them matches. The result would then be only
     * the input's text.
     */
    void requireAnyTemplate(XdmNode document, String advice) throws SaxonApiException {
        if (mode.getBuiltInRuleSet() instanceof TextOnlyCopyRuleSet
                && patterns.stream().anyMatch(NamedXNodeType.class::isInstance)
                && !hasTemplate(document)
                && document.select(Steps.descendant(Predicates.isElement())).noneMatch(this::hasTemplate)) {
            throw new SaxonApiException("no template matches <" + root(document).getNodeName()
                    + "> or an element in it, so only its text would be left" + advice);
        }
    }

    /** Whether the root element holds neither an element nor text. */
    static boolean isEmpty(XdmNode document) {
        return !root(document).children(Predicates.isElement()).iterator().hasNext()
                && document.getStringValue().isBlank();
    }

    private boolean hasTemplate(XdmNode node) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(node.getUnderlyingNode()));
    }

    private boolean hasNamedTemplate(NodeInfo element) {
        return patterns.stream().anyMatch(pattern -> pattern instanceof NamedXNodeType && pattern.matches(element));
    }

    private static XdmNode root(XdmNode document) {
        return document.children(Predicates.isElement()).iterator().next();
    }

    private static String describe(String namespace) {
        return namespace.isEmpty() ? "no namespace" : "the namespace " + namespace;
    }
}
