package weft.runtime;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;

/**
 * What every task is created with. Thread-safe. A task copies its options when it is created. Each
 * confidence is from 0 to 1, and docs/reference.md has the defaults, which are MediaPipe's.
 *
 * @param <O> the class itself, which each setter returns
 * @param <R> the task's result
 */
public abstract class TaskOptions<O, R extends TaskResult> extends NamedOptions<O> {
  // Guarded by this. The first makes a task of the C API's two kinds of options.
  private LongBinaryOperator model;
  private RunningMode mode = RunningMode.IMAGE;
  private GraphOptions graphOptions;
  private BiConsumer<? super R, Image> onResult;
  private Consumer<? super WeftException> onError;

  TaskOptions() {}

  /** The .task or .tflite file. This and the next two replace each other. */
  public O setModelAssetPath(String path) {
    Objects.requireNonNull(path, "path");
    return change(() -> model = (own, shared) -> Native.taskFromFile(path, own, shared));
  }

  /** The file's bytes, from the buffer's position to its limit. Creating a task copies them. */
  public O setModelAssetBuffer(ByteBuffer file) {
    ByteBuffer view = file.duplicate();
    return change(() -> model = (own, shared) -> fromBuffer(view, own, shared));
  }

  /** The file that {@code loader} has under that name, such as one of an app's assets. */
  public O setModelAsset(ResourceLoader loader, String name) {
    Function<String, byte[]> reader = Callbacks.reader(Objects.requireNonNull(loader, "loader"));
    LongBinaryOperator fromAsset = (own, shared) -> {
      byte[] file = reader.apply(name);
      if (file != null)
        return fromBuffer(ByteBuffer.wrap(file), own, shared);
      throw new WeftException(
          WeftException.Code.NOT_FOUND, "the loader gave no resource \"" + name + "\"");
    };
    return change(() -> model = fromAsset);
  }

  /** The default is IMAGE. */
  public O setRunningMode(RunningMode mode) {
    return change(() -> this.mode = Objects.requireNonNull(mode, "mode"));
  }

  /**
   * For their GPU settings, and for the folder or loader in which to find the model's path. They
   * must still be open when the task is created. Without a GPU setting, it runs on the CPU.
   */
  public O setGraphOptions(GraphOptions options) {
    return change(() -> graphOptions = options);
  }

  /**
   * LIVE_STREAM needs one, and no other mode takes one. It gets each result with its frame, in
   * order and on the task's thread. The frame and any masks are closed when it returns.
   */
  public O setResultListener(BiConsumer<? super R, Image> listener) {
    return change(() -> onResult = listener);
  }

  /**
   * In LIVE_STREAM, it gets a frame's failure, or what the result listener threw, and the task goes
   * on. Without one, these are logged. A call that is refused throws, in every mode.
   */
  public O setErrorListener(Consumer<? super WeftException> listener) {
    return change(() -> onError = listener);
  }

  /** Gives a weft_task. */
  synchronized long newTask(String task, Function<ResultReader, R> read) {
    LongBinaryOperator make = model;
    if (make == null)
      throw Native.invalid("the options name no model; call setModelAssetPath or the like");
    long own = newNativeOptions(task);
    try {
      values().forEach((name, value) -> Native.taskOptionsSet(own, name, value));
      Native.taskOptionsSetRunningMode(own, mode.ordinal());
      if (onResult != null)
        Native.taskOptionsSetCallback(own, new LiveResults<>(read, onResult, onError));
      if (graphOptions == null)
        return make.applyAsLong(own, 0);
      return graphOptions.make(shared -> make.applyAsLong(own, shared));
    } finally {
      Native.taskOptionsFree(own);
    }
  }

  private static long newNativeOptions(String task) {
    Native.load();
    try {
      return Native.taskOptionsNew(task);
    } catch (UnsatisfiedLinkError e) {
      throw new WeftException(WeftException.Code.UNIMPLEMENTED,
          "this libweft_jni.so has no tasks; docs/android.md says how to make an archive with "
              + "them");
    }
  }

  private static long fromBuffer(ByteBuffer file, long own, long shared) {
    return Native.taskFromBytes(Buffers.toRead(file, ElementType.UINT8), own, shared);
  }
}
