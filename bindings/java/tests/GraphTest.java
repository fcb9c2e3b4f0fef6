package weft.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.runtime.ElementType.UINT8;
import static weft.runtime.WeftException.Code.ABORTED;
import static weft.runtime.WeftException.Code.CANCELLED;
import static weft.runtime.WeftException.Code.DEADLINE_EXCEEDED;
import static weft.runtime.WeftException.Code.FAILED_PRECONDITION;
import static weft.runtime.WeftException.Code.INVALID_ARGUMENT;
import static weft.runtime.WeftException.Code.NOT_FOUND;
import static weft.runtime.WeftException.Code.OUT_OF_RANGE;
import static weft.runtime.WeftException.Code.UNKNOWN;
import static weft.tests.Fixtures.PASS;
import static weft.tests.Fixtures.assertFails;
import static weft.tests.Fixtures.bytes;
import static weft.tests.Fixtures.eventually;
import static weft.tests.Fixtures.feed;
import static weft.tests.Fixtures.onGpu;
import static weft.tests.Fixtures.process;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import weft.runtime.GpuApi;
import weft.runtime.Graph;
import weft.runtime.GraphOptions;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.PacketListener;
import weft.runtime.Poller;
import weft.runtime.ResourceLoader;
import weft.runtime.WeftException;

public final class GraphTest {
  private static final String JOIN =
      "input_stream: 'in' input_stream: 'other' output_stream: 'out' output_stream: 'rest'"
      + " node { name: 'join' calculator: 'PassThroughCalculator' input_stream: 'in' input_stream: "
      + "'other' output_stream: 'out' output_stream: 'rest' }";
  private static final String READ_FILE =
      "input_side_packet: 'path' node { calculator: 'LocalFileContentsCalculator'"
      + " input_side_packet: 'FILE_PATH:path' output_side_packet: 'CONTENTS:contents' }";

  private static long attachedThreads() {
    return Thread.getAllStackTraces()
        .keySet()
        .stream()
        .filter(thread -> thread.getName().equals("weft"))
        .count();
  }

  /** Returns once another thread is inside waitUntilDone. */
  private static Future<?> waitToBeCancelled(Graph graph) throws InterruptedException {
    FutureTask<?> wait = new FutureTask<>(() -> assertFails(CANCELLED, "", graph::waitUntilDone));
    Thread thread = new Thread(wait);
    thread.start();
    eventually(() -> Arrays.toString(thread.getStackTrace()).contains("Native.graphWaitUntilDone"));
    return wait;
  }

  @Test
  public void loadsTextAndBytes() {
    try (Graph graph = Graph.fromText("\uFEFF# é\r\n" + JOIN)) {
      assertEquals(Arrays.asList("in", "other"), graph.inputStreams());
      assertEquals(Arrays.asList("out", "rest"), graph.outputStreams());
    }
    try (Graph graph = Graph.fromBytes(new byte[] {10 << 3 | 2, 1, 'a'})) {
      assertEquals(Collections.singletonList("a"), graph.inputStreams());
      assertEquals(Collections.emptyList(), graph.outputStreams());
    }
    assertFails(
        NOT_FOUND, "PassThroughCalculator", () -> Graph.fromText(PASS.replace("Through", "Thru")));
    assertFails(INVALID_ARGUMENT, "not a binary", () -> Graph.fromBytes(new byte[] {-1}));
  }

  @Test
  public void processGivesEveryOutputRunAfterRun() {
    try (Graph graph = Graph.fromText(JOIN)) {
      for (int run = 0; run < 2; ++run) {
        graph.start();
        try (Outputs outputs = process(graph, 5, Packet.ofInt(run))) {
          assertEquals(run, outputs.get("out").asInt());
          assertTrue(outputs.get("rest").isEmpty());
          assertFails(NOT_FOUND, "nothing", () -> outputs.get("nothing"));
          assertFails(INVALID_ARGUMENT, "zero character", () -> outputs.get("out\0side"));
        }
        assertFails(INVALID_ARGUMENT, "5", () -> feed(graph, 0, 4));
        graph.closeAllInputs();
        graph.waitUntilDone();
      }
    }
  }

  @Test
  public void aPollerWaitsTimesOutAndEnds() {
    try (Graph graph = Graph.fromText(JOIN); Poller poller = graph.addPoller("out")) {
      poller.setLimit(1, Poller.WhenFull.DROP_OLDEST);
      graph.start();
      feed(graph, 1, 10);
      feed(graph, 2, 20);
      graph.waitUntilIdle();
      assertFails(DEADLINE_EXCEEDED, "other", () -> poller.next(Duration.ofMillis(1)));
      assertTrue(graph.diagnose().contains("join"));
      graph.setBound("other", 21);
      graph.closeInput("in");
      assertFails(DEADLINE_EXCEEDED, "other", () -> graph.waitUntilDone(Duration.ZERO));
      graph.closeInput("other");
      graph.waitUntilDone();
      graph.close();
      try (Packet last = poller.next()) {
        assertEquals(2, last.asInt());
      }
      assertNull(poller.next());
    }
  }

  @Test
  public void listenersRunOnDaemonsThatDetachAndAreThenForgotten() throws Exception {
    eventually(() -> attachedThreads() == 0);
    List<String> heard = new ArrayList<>();
    List<Packet> lent = new ArrayList<>();
    PacketListener listener = packet -> {
      heard.add(packet.kind() + " " + packet.timestamp() + " " + Thread.currentThread().isDaemon());
      lent.add(packet);
    };
    WeakReference<PacketListener> weak = new WeakReference<>(listener);
    try (Graph graph = Graph.fromText(PASS)) {
      graph.addListener("out", true, listener);
      listener = null;
      graph.start();
      feed(graph, 1, 10);
      graph.waitUntilIdle();
      graph.setBound("in", 21);
      graph.waitUntilIdle();
      assertEquals(Arrays.asList("INT 10 true", "EMPTY 20 true"), heard);
      assertThrows(IllegalStateException.class, lent.get(0)::asInt);
      assertTrue(attachedThreads() > 0);
    }
    eventually(() -> attachedThreads() == 0 && weak.get() == null);
  }

  @Test
  public void whatAListenerThrowsEndsTheRunAndIsTheCause() {
    for (Exception thrown :
        Arrays.asList(new IOException("disk"), new WeftException(ABORTED, "enough"))) {
      try (Graph graph = Graph.fromText(PASS); Poller poller = graph.addPoller("out")) {
        graph.addListener("in", packet -> { throw thrown; });
        graph.start();
        feed(graph, 1, 0);
        WeftException.Code code = thrown instanceof IOException ? UNKNOWN : ABORTED;
        assertSame(thrown, assertFails(code, thrown.getMessage(), graph::waitUntilDone).getCause());
        assertSame(thrown, assertFails(code, thrown.getMessage(), () -> {
          while (true) poller.next().close();
        }).getCause());
      }
    }
  }

  @Test
  public void aPollerDoesNotTakeAFailureForTheEnd() {
    try (Graph graph = Graph.fromText(PASS); Poller poller = graph.addPoller("out")) {
      graph.addListener("in", packet -> { throw new WeftException(OUT_OF_RANGE, "too\0far"); });
      graph.start();
      feed(graph, 1, 0);
      assertNotNull(assertFails(ABORTED, "too far", () -> {
        while (true) poller.next().close();
      }).getCause());
    }
  }

  private static int recurse(int depth) {
    return recurse(depth + 1) + 1;
  }

  @Test
  public void aListenerMayOverflowItsStack() {
    try (Graph graph = Graph.fromText(PASS)) {
      graph.addListener("out", packet -> recurse(0));
      graph.start();
      feed(graph, 1, 0);
      assertFails(UNKNOWN, "StackOverflowError", graph::waitUntilDone);
    }
  }

  @Test
  public void aListenerMayCloseTheGraphAndASecondCloseWaitsForIt() throws Exception {
    Graph graph = Graph.fromText(PASS);
    CountDownLatch closed = new CountDownLatch(1);
    graph.addListener("in", packet -> {
      graph.close();
      Thread.sleep(200);
      closed.countDown();
    });
    graph.start();
    Future<?> waiter = waitToBeCancelled(graph);
    feed(graph, 1, 0);
    waiter.get();
    graph.close();
    assertEquals(0, closed.getCount());
    assertThrows(IllegalStateException.class, graph::cancel);
  }

  @Test
  public void closeWakesOtherThreadsAndWaitsForListeners() throws Exception {
    Graph graph = Graph.fromText(PASS);
    CountDownLatch entered = new CountDownLatch(1);
    AtomicInteger left = new AtomicInteger();
    graph.addListener("in", packet -> {
      entered.countDown();
      Thread.sleep(200);
      left.incrementAndGet();
    });
    graph.start();
    Future<?> waiter = waitToBeCancelled(graph);
    feed(graph, 1, 0);
    entered.await();
    graph.close();
    assertEquals(1, left.get());
    waiter.get();
  }

  private static String load(ResourceLoader loader) {
    Graph made;
    try (GraphOptions options = new GraphOptions().setResourceLoader(loader)) {
      made = Graph.fromText(READ_FILE, options);
    }
    try (Graph graph = made; Packet path = Packet.ofString("modèle.bin")) {
      graph.start(Collections.singletonMap("path", path));
      graph.waitUntilDone();
      try (Packet contents = graph.sidePacket("contents")) {
        return contents.asString();
      }
    }
  }

  @Test
  public void resourcesComeFromTheLoader() {
    assertEquals("modèle.bin",
        load(name -> new ByteArrayInputStream(name.getBytes(StandardCharsets.UTF_8))));
    assertEquals("", load(name -> new ByteArrayInputStream(new byte[0])));
    assertFails(NOT_FOUND, "modèle.bin", () -> load(name -> null));
    assertFails(
        NOT_FOUND, "modèle.bin", () -> load(name -> { throw new FileNotFoundException(); }));
    assertFails(
        UNKNOWN, "IOException: torn", () -> load(name -> { throw new IOException("torn"); }));
  }

  @Test
  public void optionsAreChecked() {
    try (GraphOptions options =
             new GraphOptions().setThreads(2).setLossless(true).setResourceRoot(".")) {
      assertFails(INVALID_ARGUMENT, "-1 threads", () -> options.setThreads(-1));
      assertFails(INVALID_ARGUMENT, "negative", () -> options.setGpuDevice(-2));
      assertFails(FAILED_PRECONDITION, "no EGL context", options::shareCurrentEglContext);
      try (Graph graph =
               Graph.fromText(onGpu("GL_BUFFER", "flip {}"), options.setGpu(GpuApi.NONE))) {
        graph.start();
        assertFails(FAILED_PRECONDITION, "none",
            () -> process(graph, 0, Packet.ofTensor(bytes(1), UINT8, new long[] {1})));
        assertThrows(WeftException.class, () -> graph.setNodeOption("nobody", "field", "1", 0));
      }
    }
  }
}
