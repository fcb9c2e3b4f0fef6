package weft.tests;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.runtime.ElementType.UINT8;
import static weft.runtime.WeftException.Code.INVALID_ARGUMENT;
import static weft.tests.Fixtures.PASS;
import static weft.tests.Fixtures.assertFails;
import static weft.tests.Fixtures.bytes;
import static weft.tests.Fixtures.direct;
import static weft.tests.Fixtures.eventually;
import static weft.tests.Fixtures.process;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Logger;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;
import weft.runtime.ElementType;
import weft.runtime.Graph;
import weft.runtime.Image;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.Packet.Kind;
import weft.runtime.PixelFormat;
import weft.runtime.Tensor;
import weft.runtime.WeftException;

public final class PacketTest {
  private static final long[] TWO_BY_THREE = {2, 3};

  private static <T> T read(Packet packet, Kind kind, Function<Packet, T> read) {
    try (Graph graph = Graph.fromText(PASS)) {
      graph.start();
      try (Outputs outputs = process(graph, 7, packet)) {
        assertEquals(kind, outputs.get("out").kind());
        assertEquals(7, outputs.get("out").timestamp());
        return read.apply(outputs.get("out"));
      }
    }
  }

  @Test
  public void primitivesAndStringsPassThrough() {
    assertEquals(true, read(Packet.ofBoolean(true), Kind.BOOLEAN, Packet::asBoolean));
    assertEquals(-3, (int) read(Packet.ofInt(-3), Kind.INT, Packet::asInt));
    assertEquals(1L << 40, (long) read(Packet.ofLong(1L << 40), Kind.LONG, Packet::asLong));
    assertEquals(
        -1, (long) read(Packet.ofUnsignedLong(-1), Kind.UNSIGNED_LONG, Packet::asUnsignedLong));
    assertEquals(0.1f, read(Packet.ofFloat(0.1f), Kind.FLOAT, Packet::asFloat), 0);
    assertEquals(0.1, read(Packet.ofDouble(0.1), Kind.DOUBLE, Packet::asDouble), 0);
    assertArrayEquals(
        new float[] {1, 2}, read(Packet.ofFloats(1, 2), Kind.FLOATS, Packet::asFloats), 0);
    assertEquals(0, read(Packet.ofFloats(), Kind.FLOATS, Packet::asFloats).length);
    String text = "é\0\uD83D\uDC08";
    assertEquals(text, read(Packet.ofString(text), Kind.STRING, Packet::asString));
    assertEquals(7, read(Packet.ofString(text), Kind.STRING, Packet::asBytes).length);
    assertFails(INVALID_ARGUMENT, "int", () -> read(Packet.ofInt(1), Kind.INT, Packet::asFloat));
  }

  @Test
  public void messagesPassThrough() {
    String type = "mediapipe.Detection";
    byte[] labelled = {0x0a, 3, 'c', 'a', 't'};
    assertArrayEquals(labelled, read(Packet.ofProto(type, labelled), Kind.PROTO, Packet::asProto));
    List<byte[]> list = Collections.nCopies(100, labelled);
    assertArrayEquals(
        list.toArray(), read(Packet.ofProtos(type, list), Kind.PROTOS, Packet::asProtos).toArray());
    assertEquals(
        type, read(Packet.ofProtos(type, Collections.emptyList()), Kind.PROTOS, Packet::protoType));
    assertFails(INVALID_ARGUMENT, "not a serialized", () -> Packet.ofProto(type, new byte[] {-1}));
    assertFails(
        INVALID_ARGUMENT, "holds INT", () -> read(Packet.ofInt(1), Kind.INT, Packet::asProtos));
  }

  @Test
  public void everyTypeAndFormatHasTheSizeThatJavaThinks() {
    for (ElementType type : ElementType.values()) {
      try (Tensor tensor = Tensor.copyOf(direct(48), type, TWO_BY_THREE, 0)) {
        assertEquals(type, tensor.type());
        assertArrayEquals(TWO_BY_THREE, tensor.shape());
        assertEquals(6 * type.bytes(), tensor.data().remaining());
      }
      assertFails(INVALID_ARGUMENT, type.name().toLowerCase(Locale.ROOT) + " [2, 3]",
          () -> Packet.ofTensor(direct(1), type, TWO_BY_THREE));
    }
    for (PixelFormat format : PixelFormat.values()) {
      try (Image image = Image.copyOf(direct(24), format, UINT8, 3, 2, 0)) {
        assertEquals(format, image.format());
        assertEquals(3 * format.channels(), image.rowStride());
      }
    }
  }

  @Test
  public void aDirectBufferIsCopiedInNeitherDirection() {
    ByteBuffer memory = bytes(9, 1, 2, 3, 0, 4, 5, 6);
    memory.position(1);
    read(Packet.ofImage(memory, PixelFormat.GRAY, 3, 2, 4), Kind.IMAGE, packet -> {
      Image image = packet.asImage();
      assertEquals(
          Arrays.asList(3, 2, 4), Arrays.asList(image.width(), image.height(), image.rowStride()));
      ByteBuffer pixels = image.pixels();
      memory.put(7, (byte) 66);
      assertEquals(bytes(1, 2, 3, 0, 4, 5, 66), pixels);
      assertTrue(pixels.isReadOnly());
      ByteBuffer tight = ByteBuffer.allocate(6);
      image.copyTo(tight);
      assertArrayEquals(new byte[] {1, 2, 3, 4, 5, 66}, tight.array());
      assertEquals(bytes(1, 2, 3, 4, 5, 66), packet.asTensor().data());
      return null;
    });
    assertEquals(1, memory.position());
  }

  @Test
  public void copiesAndHeapBuffersOweNothingToTheirSource() {
    ByteBuffer heap = ByteBuffer.wrap(new byte[] {1, 2});
    ByteBuffer memory = bytes(3, 4);
    try (Tensor first = Tensor.wrap(heap, UINT8, new long[] {2}, 0, null);
        Tensor second = Tensor.copyOf(memory, UINT8, new long[] {2}, 0);
        Tensor none = Tensor.copyOf(direct(0), UINT8, new long[] {0}, 0);
        Packet list = Packet.ofTensors(Arrays.asList(first, second, none))) {
      heap.put(0, (byte) 9);
      memory.put(0, (byte) 9);
      ByteBuffer all = ByteBuffer.allocate(4);
      for (Tensor tensor : list.asTensors()) tensor.copyTo(all);
      assertArrayEquals(new byte[] {1, 2, 3, 4}, all.array());
      assertEquals(0, none.data().remaining());
      assertFails(INVALID_ARGUMENT, "takes 2 bytes", () -> first.copyTo(all));
    }
  }

  @Test
  public void unfitBuffersAreRefusedAndReleased() {
    AtomicInteger released = new AtomicInteger();
    Runnable count = released::incrementAndGet;
    ByteBuffer unflipped = direct(6).put(new byte[6]);
    ByteBuffer bigEndian = ByteBuffer.allocateDirect(24);
    assertFails(
        INVALID_ARGUMENT, "has 5", () -> Tensor.wrap(direct(5), UINT8, TWO_BY_THREE, 0, count));
    assertFails(
        INVALID_ARGUMENT, "has 6", () -> Tensor.wrap(direct(6), UINT8, TWO_BY_THREE, 4, count));
    assertFails(
        INVALID_ARGUMENT, "stride", () -> Tensor.wrap(direct(6), UINT8, TWO_BY_THREE, -3, count));
    assertFails(
        INVALID_ARGUMENT, "flip()", () -> Tensor.wrap(unflipped, UINT8, TWO_BY_THREE, 0, count));
    assertFails(INVALID_ARGUMENT, "nativeOrder",
        () -> Tensor.wrap(bigEndian, ElementType.FLOAT32, TWO_BY_THREE, 0, count));
    assertFails(INVALID_ARGUMENT, "has 17",
        () -> Image.wrap(direct(17), PixelFormat.RGB, UINT8, 3, 2, 0, count));
    assertEquals(6, released.get());
    assertThrows(
        WeftException.class, () -> Packet.ofTensor(direct(6), UINT8, new long[] {1L << 62, 4}));
    assertThrows(NullPointerException.class, () -> Packet.ofTensor(direct(6), UINT8, null));
    assertThrows(NullPointerException.class, () -> Packet.ofProto(null, new byte[0]));
    assertThrows(NullPointerException.class,
        () -> Packet.ofProtos("mediapipe.Detection", Collections.singletonList(null)));
  }

  @Test
  public void aBufferIsKeptForAsLongAsWeftUsesIt() throws Exception {
    ByteBuffer memory = bytes(1, 2, 3, 4, 5, 6);
    WeakReference<ByteBuffer> weak = new WeakReference<>(memory);
    try (Packet packet = Packet.ofTensor(memory, UINT8, TWO_BY_THREE)) {
      memory = null;
      System.gc();
      assertNotNull(weak.get());
    }
    eventually(() -> weak.get() == null);
  }

  @Test
  public void aViewOfTheDataOutlivesTheTensor() throws Exception {
    AtomicInteger released = new AtomicInteger();
    Tensor tensor = Tensor.wrap(
        direct(4).putFloat(0, 5), ElementType.FLOAT32, new long[0], 0, released::incrementAndGet);
    FloatBuffer view = tensor.data().asFloatBuffer();
    tensor.close();
    System.gc();
    Thread.sleep(100);
    assertEquals(0, released.get());
    assertEquals(5, view.get(0), 0);
    view = null;
    eventually(() -> released.get() == 1);
  }

  @Test
  public void largeBuffersDoNotWaitForJavasHeapToFill() {
    ByteBuffer frame = direct(8 << 20);
    long before = ApplicationGl.allocatedBytes();
    for (int i = 0; i < 300; ++i) {
      try (Tensor tensor = Tensor.copyOf(frame, UINT8, new long[] {frame.capacity()}, 0)) {
        assertEquals(frame.capacity(), tensor.data().remaining());
      }
      assertTrue(ApplicationGl.allocatedBytes() - before < 1 << 30);
    }
  }

  @Test
  public void whatIsClosedRefusesUseAndClosesAgainQuietly() {
    Graph graph = Graph.fromText(PASS);
    graph.start();
    Outputs outputs = process(graph, 0, Packet.ofTensor(bytes(1), UINT8, new long[] {1, 1, 1}));
    Packet packet = outputs.get("out");
    Tensor tensor = packet.asTensor();
    Image image = packet.asImage();
    packet.asTensor().close();
    try (Packet kept = packet.retain()) {
      for (int i = 0; i < 2; ++i) {
        outputs.close();
        graph.close();
      }
      assertEquals(bytes(1), kept.asTensor().data());
    }
    for (ThrowingRunnable use : Arrays.<ThrowingRunnable>asList(()
                                                                    -> outputs.get("out"),
             packet::kind, tensor::data, image::pixels, graph::start,
             () -> Packet.ofTensors(Collections.singletonList(tensor)))) {
      assertThrows(IllegalStateException.class, use);
    }
    tensor.close();
    packet.close();
  }

  @Test
  public void closingRacesSafelyWithUse() throws Exception {
    for (int i = 0; i < 2000; ++i) {
      Packet packet = Packet.ofTensor(bytes(1, 2, 3, 4, 5, 6), UINT8, TWO_BY_THREE);
      CountDownLatch begun = new CountDownLatch(1);
      CompletableFuture<?> user =
          CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
            while (true) {
              begun.countDown();
              try (Tensor tensor = packet.asTensor()) {
                assertArrayEquals(TWO_BY_THREE, tensor.shape());
              }
            }
          }));
      begun.await();
      packet.close();
      user.get();
    }
  }

  @Test
  public void anExceptionInOnReleaseIsLogged() {
    List<Throwable> logged = new ArrayList<>();
    Logger logger = Logger.getLogger("weft");
    logger.setFilter(record -> !logged.add(record.getThrown()));
    Error error = new Error("mine");
    Tensor.wrap(direct(1), UINT8, new long[0], 0, () -> { throw error; }).close();
    logger.setFilter(null);
    assertEquals(Collections.singletonList(error), logged);
  }
}
