package weft.runtime;

import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * What graphs are made with. Thread-safe. A graph copies them, so they may be closed at once.
 * Graphs made from the same options share their GPU, until a GPU setting is changed.
 */
public final class GraphOptions implements AutoCloseable {
  private final Handle handle =
      new Handle("GraphOptions", Native.optionsNew(), Native::optionsFree);

  /** The defaults. */
  public GraphOptions() {}

  /** 0, the default, leaves it to the graph's config. */
  public GraphOptions setThreads(int threads) {
    return set(options -> Native.optionsSetThreads(options, threads));
  }

  public GraphOptions setGpu(GpuApi api) {
    return set(options -> Native.optionsSetGpu(options, api.ordinal()));
  }

  /** An index as {@code weft devices} gives it. With -1, the default, Weft chooses. */
  public GraphOptions setGpuDevice(int device) {
    return set(options -> Native.optionsSetGpuDevice(options, device));
  }

  /**
   * Runs OpenGL ES on the device of the EGL context that is current on this thread, and shares its
   * textures. Keep that context until the graphs, and all that came of them, are closed.
   */
  public GraphOptions shareCurrentEglContext() {
    return set(Native::optionsShareCurrentEglContext);
  }

  /** For inputs that can wait, such as files: flow limiters drop nothing. */
  public GraphOptions setLossless(boolean lossless) {
    return set(options -> Native.optionsSetLossless(options, lossless));
  }

  /** A folder to try for resources that are not in the working directory. Replaces any loader. */
  public GraphOptions setResourceRoot(String folder) {
    return set(options -> Native.optionsSetResourceRoot(options, folder));
  }

  /** Replaces the reading of files. */
  public GraphOptions setResourceLoader(ResourceLoader loader) {
    Objects.requireNonNull(loader, "loader");
    return set(options -> Native.optionsSetResourceLoader(options, Callbacks.reader(loader)));
  }

  @Override
  public void close() {
    handle.close();
  }

  synchronized long make(LongFunction<Long> make) {
    return handle.get(make);
  }

  private synchronized GraphOptions set(LongConsumer change) {
    handle.run(change);
    return this;
  }
}
