package weft.runtime;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * A graph of calculators. Add listeners and pollers, start it, feed it, and close it. Thread-safe.
 *
 * <p>Timestamps are microseconds. A wait that times out throws DEADLINE_EXCEEDED, with a message
 * that says which node waits for what, and the run goes on. A timeout of zero never waits. An
 * interrupt does not end a wait; {@link #cancel} and {@link #close} do.
 */
public final class Graph implements AutoCloseable {
  /** A stream's only packet may have this timestamp, which is before all others. */
  public static final long PRE_STREAM = Long.MIN_VALUE + 2;
  /** Or this one, which is after all others. */
  public static final long POST_STREAM = Long.MAX_VALUE - 2;

  static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  private final Handle handle;
  private final Failures failures = new Failures();
  private final Teardown teardown = new Teardown(Native::graphFree);
  // The C API has a graph set up by one thread at a time.
  private final Object setUpLock = new Object();

  private Graph(long pointer) {
    handle = new Handle("Graph", pointer, teardown::free);
  }

  /** Parses and validates the text of a .pbtxt file. */
  public static Graph fromText(String text) {
    return new Graph(Native.graphFromText(text.getBytes(StandardCharsets.UTF_8), 0));
  }

  public static Graph fromText(String text, GraphOptions options) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return new Graph(options.make(pointer -> Native.graphFromText(bytes, pointer)));
  }

  /** Parses and validates a serialized mediapipe.CalculatorGraphConfig: a .binarypb file. */
  public static Graph fromBytes(byte[] config) {
    return new Graph(Native.graphFromBytes(config, 0));
  }

  public static Graph fromBytes(byte[] config, GraphOptions options) {
    return new Graph(options.make(pointer -> Native.graphFromBytes(config, pointer)));
  }

  /** The names of the config's input streams, in its order. */
  public List<String> inputStreams() {
    return Native.listOf(handle.get(Native::graphInputs));
  }

  public List<String> outputStreams() {
    return Native.listOf(handle.get(Native::graphOutputs));
  }

  /** Listens to any stream, in all later runs. Not during a run. */
  public void addListener(String stream, PacketListener listener) {
    addListener(stream, false, listener);
  }

  /** With {@code bounds}, an empty packet says that nothing came up to its timestamp. */
  public void addListener(String stream, boolean bounds, PacketListener listener) {
    LongConsumer observer =
        Callbacks.observer(Objects.requireNonNull(listener, "listener"), failures);
    synchronized (setUpLock) {
      run(graph -> Native.graphObserve(graph, stream, bounds, observer));
    }
  }

  /** As {@link #addListener}, with a queue that you read and close. */
  public Poller addPoller(String stream) {
    return addPoller(stream, false);
  }

  public Poller addPoller(String stream, boolean bounds) {
    synchronized (setUpLock) {
      return new Poller(get(graph -> Native.graphAddPoller(graph, stream, bounds)), failures);
    }
  }

  /**
   * Starts a run. Nodes open in the background, so a failure there shows in a later call. After
   * {@link #waitUntilDone}, a graph can be started again.
   */
  public void start() {
    start(Collections.emptyMap());
  }

  public void start(Map<String, Packet> sidePackets) {
    long map = newMap(sidePackets);
    try {
      synchronized (setUpLock) {
        failures.clear();
        run(graph -> Native.graphStart(graph, map));
      }
    } finally {
      Native.mapFree(map);
    }
  }

  /**
   * Feeds one timestamp and waits for all of its outputs, which you close. Inputs that the map
   * lacks have nothing at that timestamp.
   */
  public Outputs process(long timestamp, Map<String, Packet> inputs) {
    return process(timestamp, inputs, FOREVER);
  }

  public Outputs process(long timestamp, Map<String, Packet> inputs, Duration timeout) {
    long map = newMap(inputs);
    try {
      long wait = Native.microseconds(timeout);
      return new Outputs(get(graph -> Native.graphProcess(graph, timestamp, map, wait)));
    } finally {
      Native.mapFree(map);
    }
  }

  /**
   * Feeds a stream, and waits only while a full queue holds it back. A timestamp that is out of
   * order is refused, and the run goes on. A packet that its consumers cannot take ends the run.
   */
  public void addPacket(String stream, Packet packet, long timestamp) {
    addPacket(stream, packet, timestamp, FOREVER);
  }

  public void addPacket(String stream, Packet packet, long timestamp, Duration timeout) {
    long wait = Native.microseconds(timeout);
    packet.handle.run(
        value -> run(graph -> Native.graphAddPacket(graph, stream, value, timestamp, wait)));
  }

  /** Promises that no packet before {@code bound} will follow. */
  public void setBound(String stream, long bound) {
    run(graph -> Native.graphSetBound(graph, stream, bound));
  }

  /** Changes an option from {@code timestamp} on. The texts are as for {@code weft run --set}. */
  public void setNodeOption(String node, String field, String value, long timestamp) {
    run(graph -> Native.graphSetNodeOption(graph, node, field, value, timestamp));
  }

  public void closeInput(String stream) {
    run(graph -> Native.graphCloseInput(graph, stream));
  }

  /** Closes every input, and stops the source nodes. */
  public void closeAllInputs() {
    run(Native::graphCloseAll);
  }

  /** Waits until no node is running or ready to run. Throws the run's error so far. */
  public void waitUntilIdle() {
    waitUntilIdle(FOREVER);
  }

  public void waitUntilIdle(Duration timeout) {
    run(graph -> Native.graphWaitUntilIdle(graph, Native.microseconds(timeout)));
  }

  /**
   * Waits until the run has failed, or all is closed and processed. Ends it, and throws its error.
   */
  public void waitUntilDone() {
    waitUntilDone(FOREVER);
  }

  public void waitUntilDone(Duration timeout) {
    run(graph -> Native.graphWaitUntilDone(graph, Native.microseconds(timeout)));
  }

  /** Fails the run with CANCELLED. Does not wait. */
  public void cancel() {
    run(Native::graphCancel);
  }

  /** Which node waits for which stream, one finding a line. */
  public String diagnose() {
    return get(Native::graphDiagnose);
  }

  /** A side packet, which you close. Throws UNAVAILABLE until a node has set it. */
  public Packet sidePacket(String name) {
    return Packet.owning(get(graph -> Native.graphSidePacket(graph, name)));
  }

  /**
   * Cancels any run, and waits for the nodes and listeners that are running. Inside a callback it
   * does not wait. To finish the work instead, first close the inputs and wait until done.
   */
  @Override
  public void close() {
    handle.close(Native::graphCancel);
    teardown.await();
  }

  private <T> T get(LongFunction<T> call) {
    try {
      return handle.get(call);
    } catch (WeftException e) {
      throw failures.explain(e);
    }
  }

  private void run(LongConsumer call) {
    get(graph -> {
      call.accept(graph);
      return null;
    });
  }

  private static long newMap(Map<String, Packet> packets) {
    long map = Native.mapNew();
    try {
      packets.forEach(
          (name, packet) -> packet.handle.run(value -> Native.mapSet(map, name, value)));
      return map;
    } catch (RuntimeException | Error e) {
      Native.mapFree(map);
      throw e;
    }
  }
}
