package dev.cloakroom.connectors.validate;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.XmlErrors;
import dev.cloakroom.connectors.xml.XmlMemoryBudget;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.validation.TypeInfoProvider;
import javax.xml.validation.ValidatorHandler;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.TypeInfo;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;
import org.xml.sax.helpers.XMLFilterImpl;

/** Checks a document against a schema while it streams. It limits the two things that the validator keeps: a text, and the IDs. */
final class ValidateStep implements StreamStep {
    private static final int MAX_ID_BYTES = 8 << 20;

    /** What an entry of the validator's table needs, besides its characters. */
    private static final int BYTES_PER_ID = 80;

    /** The validator needs about ten bytes for each character of a text, so only one document at a time may have a longer one. */
    private static final int LONG_TEXT = 128 * 1024;

    private static final Semaphore LONG_TEXTS = new Semaphore(1, true);

    private final SchemaFiles schema;

    ValidateStep(SchemaFiles schema) {
        this.schema = schema;
    }

    @Override
    public Effect effect() {
        return Effect.CHECKS;
    }

    @Override
    public void apply(StepInput input, StepOutput output) throws IOException {
        BoundedXmlReader reader = new BoundedXmlReader(input.bytes(), XmlErrors.ofStep("validate"));
        if (schema.hasIdentityConstraints()) {
            reader.beginTree("The document", " Its schema has a key or unique constraint, so split it first.");
        }
        ValidatorHandler validator = schema.schema().newValidatorHandler();
        validator.setContentHandler(new IdLimit(validator.getTypeInfoProvider()));
        try (TextLimit limit = new TextLimit(reader)) {
            limit.setContentHandler(validator);
            reader.parseOrReject(limit);
        }
    }

    private static ProblemException tooLarge(String cause) {
        return new ProblemException(
                ErrorCode.TOO_LARGE, "The step validate cannot check the document, because " + cause + ".");
    }

    private static final class TextLimit extends XMLFilterImpl implements AutoCloseable {
        private final BoundedXmlReader reader;
        private long characters;
        private boolean hasLongText;

        TextLimit(BoundedXmlReader reader) {
            this.reader = reader;
        }

        @Override
        public void startDocument() throws SAXException {
            getContentHandler().setDocumentLocator(reader.locator());
            super.startDocument();
        }

        @Override
        public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes)
                throws SAXException {
            characters = 0;
            super.startElement(uri, localName, name, attributes);
        }

        @Override
        public void characters(char[] text, int start, int length) throws SAXException {
            characters += length;
            if (characters > XmlMemoryBudget.MAX_BYTES) {
                throw tooLarge("the text at line " + reader.locator().getLineNumber() + " has over "
                        + XmlMemoryBudget.MAX_BYTES + " characters");
            }
            if (characters > LONG_TEXT && !hasLongText) {
                try {
                    LONG_TEXTS.acquire();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new SAXException(e);
                }
                hasLongText = true;
            }
            super.characters(text, start, length);
        }

        @Override
        public void close() {
            LONG_TEXTS.release(hasLongText ? 1 : 0);
        }
    }

    private static final class IdLimit extends DefaultHandler {
        private final TypeInfoProvider types;
        private final IdentityHashMap<TypeInfo, Boolean> isIdType = new IdentityHashMap<>();
        private boolean isInId;
        private long bytes;

        IdLimit(TypeInfoProvider types) {
            this.types = types;
        }

        @Override
        public void startElement(String uri, String localName, String name, org.xml.sax.Attributes attributes) {
            isInId = isId(types.getElementTypeInfo());
            for (int i = 0; i < attributes.getLength(); i++) {
                if (isId(types.getAttributeTypeInfo(i))) {
                    count(attributes.getValue(i));
                }
            }
        }

        @Override
        public void characters(char[] text, int start, int length) {
            if (isInId) {
                count(new String(text, start, length));
            }
        }

        @Override
        public void endElement(String uri, String localName, String name) {
            isInId = false;
        }

        private boolean isId(@Nullable TypeInfo type) {
            return type != null
                    && isIdType.computeIfAbsent(
                            type,
                            first -> Stream.of("ID", "IDREF", "IDREFS")
                                    .anyMatch(id -> type.isDerivedFrom(
                                            XMLConstants.W3C_XML_SCHEMA_NS_URI,
                                            id,
                                            TypeInfo.DERIVATION_RESTRICTION
                                                    | TypeInfo.DERIVATION_EXTENSION
                                                    | TypeInfo.DERIVATION_LIST
                                                    | TypeInfo.DERIVATION_UNION)));
        }

        private void count(String ids) {
            bytes += ids.length() + BYTES_PER_ID * (1L + StringUtils.countMatches(ids, ' '));
            if (bytes > MAX_ID_BYTES) {
                throw tooLarge("it has too many values of the type ID or IDREF. Split it first");
            }
        }
    }
}
