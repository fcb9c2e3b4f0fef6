package weft.runtime;

import java.util.List;

/** Finds 33 landmarks on each person, and can give a mask of each. */
public final class PoseLandmarker extends DetectingTask<PoseLandmarker.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    public Options setNumPoses(int most) {
      return set("num_poses", most);
    }

    public Options setMinPoseDetectionConfidence(float threshold) {
      return set("min_pose_detection_confidence", threshold);
    }

    public Options setMinPosePresenceConfidence(float threshold) {
      return set("min_pose_presence_confidence", threshold);
    }

    /** A detected subject is a tracked one if their regions overlap by more than this. */
    public Options setMinTrackingConfidence(float threshold) {
      return set("min_tracking_confidence", threshold);
    }

    public Options setOutputSegmentationMasks(boolean on) {
      return set("output_segmentation_masks", on);
    }

    /** By default, a video is smoothed only if the task looks for one pose. */
    public Options setSmoothLandmarks(boolean on) {
      return set("smooth_landmarks", on);
    }
  }

  public static final class Result extends TaskResult.WithMasks {
    private final List<Integer> ids;
    private final List<List<Landmark>> landmarks;
    private final List<List<Landmark>> worldLandmarks;
    private final List<Image> segmentationMasks;

    private Result(ResultReader reader) {
      super(reader);
      ids = reader.ids();
      landmarks = reader.landmarks("landmarks");
      worldLandmarks = reader.landmarks("world_landmarks");
      segmentationMasks = reader.masks("masks");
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

    /** FLOAT32, from 0 to 1. */
    public List<Image> segmentationMasks() {
      return segmentationMasks;
    }
  }

  private PoseLandmarker(Options options) {
    super("pose_landmarker", options, Result::new);
  }

  public static PoseLandmarker createFromOptions(Options options) {
    return new PoseLandmarker(options);
  }

  public static PoseLandmarker createFromFile(String path) {
    return new PoseLandmarker(new Options().setModelAssetPath(path));
  }
}
