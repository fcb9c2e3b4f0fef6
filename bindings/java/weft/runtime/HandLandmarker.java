package weft.runtime;

import java.util.List;

/** Finds 21 landmarks on each hand, and tells left from right. */
public final class HandLandmarker extends DetectingTask<HandLandmarker.Result> {
  public static final class Options extends HandOptions<Options, Result> {}

  public static class Result extends TaskResult {
    private final List<Integer> ids;
    private final List<List<Landmark>> landmarks;
    private final List<List<Landmark>> worldLandmarks;
    private final List<List<Category>> handedness;

    Result(ResultReader reader) {
      super(reader);
      ids = reader.ids();
      landmarks = reader.landmarks("landmarks");
      worldLandmarks = reader.landmarks("world_landmarks");
      handedness = reader.categories("handedness");
    }

    /** Each stays with its subject through a video. */
    public List<Integer> ids() {
      return ids;
    }

    public List<List<Landmark>> landmarks() {
      return landmarks;
    }

    public List<List<Landmark>> worldLandmarks() {
      return worldLandmarks;
    }

    /** For each hand, the one category "Left" or "Right". */
    public List<List<Category>> handedness() {
      return handedness;
    }
  }

  private HandLandmarker(Options options) {
    super("hand_landmarker", options, Result::new);
  }

  public static HandLandmarker createFromOptions(Options options) {
    return new HandLandmarker(options);
  }

  public static HandLandmarker createFromFile(String path) {
    return new HandLandmarker(new Options().setModelAssetPath(path));
  }
}
