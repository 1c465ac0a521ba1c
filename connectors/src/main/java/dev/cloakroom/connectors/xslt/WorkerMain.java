package dev.cloakroom.connectors.xslt;

import dev.cloakroom.connectors.xml.BoundedXmlReader;
import dev.cloakroom.connectors.xml.XmlErrors;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import net.sf.saxon.s9api.BuildingContentHandler;
import net.sf.saxon.s9api.SaxonApiException;
import org.xml.sax.SAXException;

/**
 * The process that maps documents for a node, one at a time. It keeps no state on disk, so it can be killed at any
 * moment.
 */
final class WorkerMain {
    /** Saxon keeps every name and namespace that it has seen. A worker that retains more than this is replaced. */
    private static final long MAX_RETAINED_BYTES = 24 << 20;

    private final DataInputStream fromNode = new DataInputStream(new BufferedInputStream(System.in));
    private final DataOutputStream toNode =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private final Map<StylesheetFiles, Stylesheet> compiled = new HashMap<>();

    private WorkerMain() {}

    /** The only argument is the node's process id. */
    public static void main(String[] arguments) {
        // Libraries must neither write into the protocol nor print parts of a payload to the node's log.
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        // A worker in an endless stylesheet would not notice that its input has closed.
        ProcessHandle.of(Long.parseLong(arguments[0])).ifPresent(WorkerMain::exitWith);
        try {
            new WorkerMain().serve();
        } catch (IOException nodeHasEnded) {
            exit();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The process ends before the future completes.
    private static void exitWith(ProcessHandle node) {
        node.onExit().thenRun(WorkerMain::exit);
    }

    private static void exit() {
        Runtime.getRuntime().halt(0);
    }

    private void serve() throws IOException {
        toNode.write(WorkerProtocol.READY);
        while (true) {
            toNode.flush();
            MapDefinition definition = MapDefinition.readFrom(fromNode);
            try {
                String contentType = map(definition);
                toNode.write(WorkerProtocol.DONE);
                toNode.writeUTF(contentType);
            } catch (ProblemException problem) {
                toNode.write(WorkerProtocol.REJECTED);
                toNode.writeUTF((problem.is(ErrorCode.TOO_LARGE) ? ErrorCode.TOO_LARGE : ErrorCode.MAP_FAILED).name());
                toNode.writeUTF(problem.problem().detail());
            }
            toNode.writeBoolean(isReusable());
        }
    }

    private String map(MapDefinition definition) throws IOException {
        BoundedXmlReader source = new BoundedXmlReader(new DocumentInput(), XmlErrors.OF_MAPS);
        OutputStream result = new BufferedOutputStream(new ResultOutput(), WorkerProtocol.BLOCK_SIZE);
        try {
            Stylesheet stylesheet = compiled.computeIfAbsent(definition.stylesheet(), Stylesheet::new);
            String contentType = "application/xml";
            if (definition.each() == null) {
                BuildingContentHandler tree = stylesheet.newTreeBuilder();
                source.beginTree("The document", " Set the map's each, to transform it one element at a time.");
                source.parseInto(tree);
                contentType = stylesheet.transformDocument(tree.getDocumentNode(), definition.allowNoRecords(), result);
            } else {
                MissingRecordsCheck records =
                        new MissingRecordsCheck(definition.each(), definition.allowNoRecords(), source);
                records.setContentHandler(
                        new XmlSplitter(definition.each(), source, stylesheet, stylesheet.newCopyHandler(result)));
                source.parseInto(records);
            }
            result.flush();
            return contentType;
        } catch (SAXException | SaxonApiException | RuntimeException | StackOverflowError e) {
            throw source.toProblem(e);
        }
    }

    private static boolean isReusable() {
        if (usedHeap() < 2 * MAX_RETAINED_BYTES) {
            return true;
        }
        System.gc();
        return usedHeap() < MAX_RETAINED_BYTES;
    }

    private static long usedHeap() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Reads the document from the node, block by block. */
    private final class DocumentInput extends InputStream {
        private InputStream block = InputStream.nullInputStream();
        private boolean ended;

        @Override
        public int read() throws IOException {
            return currentBlock().read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return currentBlock().read(into, offset, length);
        }

        private InputStream currentBlock() throws IOException {
            if (block.available() == 0 && !ended) {
                toNode.write(WorkerProtocol.READ);
                toNode.flush();
                block = new ByteArrayInputStream(WorkerProtocol.readBytes(fromNode));
                ended = block.available() == 0;
            }
            return block;
        }
    }

    /** Sends the result to the node, in blocks that are small enough for its heap. */
    private final class ResultOutput extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += WorkerProtocol.BLOCK_SIZE) {
                toNode.write(WorkerProtocol.WRITE);
                WorkerProtocol.writeBytes(
                        toNode, bytes, offset + done, Math.min(length - done, WorkerProtocol.BLOCK_SIZE));
            }
        }
    }
}
