package weft.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.function.ThrowingRunnable;
import weft.runtime.ElementType;
import weft.runtime.Graph;
import weft.runtime.Image;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.PixelFormat;
import weft.runtime.WeftException;

final class Fixtures {
  static final String PASS = "input_stream: 'in' output_stream: 'out' node { calculator: "
      + "'PassThroughCalculator' input_stream: 'in' output_stream: 'out' }";

  /** Those of MediaPipe's wheel. */
  static final Path MODELS = Paths.get(System.getenv("WEFT_DOWNLOADS"), "models/mediapipe/modules");

  static final int PHOTO_WIDTH = 451;
  static final int PHOTO_HEIGHT = 300;

  /** Uploads to {@code storage}, applies the Raster op, and downloads. */
  static String onGpu(String storage, String op) {
    return "input_stream: 'in' output_stream: 'out'"
        + " node { calculator: 'CopyToGPUCalculator' input_stream: 'in' output_stream: 'up' "
        + "node_options {"
        + " [type.googleapis.com/weft.CopyToGPUCalculatorOptions] { storage: " + storage + " } } }"
        + (" node { calculator: 'RasterCalculator' input_stream: 'up' output_stream: 'done' "
            + "node_options {")
        + " [type.googleapis.com/weft.RasterCalculatorOptions] { op { " + op + " } } } }"
        + (" node { calculator: 'CopyFromGPUCalculator' input_stream: 'done' output_stream: 'out' "
            + "}");
  }

  /** A cat, in RGBA. */
  static ByteBuffer photo() throws IOException {
    return direct(Files.readAllBytes(Paths.get("bindings/java/tests/chelsea.rgba")));
  }

  static Image astronaut() {
    try {
      byte[] pixels = Files.readAllBytes(Paths.get("bindings/c/astronaut.rgba"));
      return Image.copyOf(direct(pixels), PixelFormat.RGBA, ElementType.UINT8, 512, 512, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ByteBuffer direct(int size) {
    return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
  }

  static ByteBuffer direct(byte[] bytes) {
    ByteBuffer buffer = direct(bytes.length);
    buffer.duplicate().put(bytes);
    return buffer;
  }

  static ByteBuffer bytes(int... values) {
    ByteBuffer buffer = direct(values.length);
    for (int i = 0; i < values.length; ++i) buffer.put(i, (byte) values[i]);
    return buffer;
  }

  /** Closes {@code in}. */
  static Outputs process(Graph graph, long timestamp, Packet in) {
    try (Packet owned = in) {
      return graph.process(timestamp, Collections.singletonMap("in", owned));
    }
  }

  static void feed(Graph graph, int value, long timestamp) {
    try (Packet packet = Packet.ofInt(value)) {
      graph.addPacket("in", packet, timestamp);
    }
  }

  static WeftException assertFails(WeftException.Code code, String text, ThrowingRunnable call) {
    WeftException error = assertThrows(WeftException.class, call);
    assertEquals(error.getMessage(), code, error.code());
    assertTrue(error.getMessage(), error.getMessage().contains(text));
    return error;
  }

  /** Collects garbage until the condition holds. */
  static void eventually(BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      assertTrue("it never happened", System.nanoTime() < deadline);
      System.gc();
      Thread.sleep(10);
    }
  }

  private Fixtures() {}
}
