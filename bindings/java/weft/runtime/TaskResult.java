package weft.runtime;

import java.util.List;

/**
 * What a task found in one picture. Immutable. A list is empty if nothing was found, or if the
 * options did not ask for it. A tracker's lists have one item for each subject, in the same order.
 */
public abstract class TaskResult {
  /**
   * A result that may hold masks, which have the picture's size and stay on the GPU until they are
   * read. Closing it closes them, and its other parts stay readable. {@link Image#retain} keeps
   * one.
   */
  public abstract static class WithMasks extends TaskResult implements AutoCloseable {
    private final List<Image> masks;

    WithMasks(ResultReader reader) {
      super(reader);
      masks = reader.images;
    }

    @Override
    public void close() {
      masks.forEach(Image::close);
    }
  }

  private final long timestampMs;

  TaskResult(ResultReader reader) {
    timestampMs = reader.timestampMs;
  }

  /** The frame's timestamp. It is 0 in image mode. */
  public long timestampMs() {
    return timestampMs;
  }

  static List<float[]> copiesOf(List<float[]> arrays) {
    return Fields.listOf(arrays.size(), i -> arrays.get(i).clone());
  }
}
