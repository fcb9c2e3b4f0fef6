package weft.runtime;

import java.util.List;
import java.util.Optional;

/** Finds one person's pose, face and hands. A part that is not found has no landmarks. */
public final class HolisticLandmarker extends DetectingTask<HolisticLandmarker.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    public Options setMinFaceDetectionConfidence(float threshold) {
      return set("min_face_detection_confidence", threshold);
    }

    public Options setMinFaceSuppressionThreshold(float threshold) {
      return set("min_face_suppression_threshold", threshold);
    }

    public Options setMinFacePresenceConfidence(float threshold) {
      return set("min_face_presence_confidence", threshold);
    }

    public Options setMinPoseDetectionConfidence(float threshold) {
      return set("min_pose_detection_confidence", threshold);
    }

    public Options setMinPoseSuppressionThreshold(float threshold) {
      return set("min_pose_suppression_threshold", threshold);
    }

    public Options setMinPosePresenceConfidence(float threshold) {
      return set("min_pose_presence_confidence", threshold);
    }

    public Options setMinHandLandmarksConfidence(float threshold) {
      return set("min_hand_landmarks_confidence", threshold);
    }

    public Options setOutputFaceBlendshapes(boolean on) {
      return set("output_face_blendshapes", on);
    }

    public Options setOutputPoseSegmentationMasks(boolean on) {
      return set("output_pose_segmentation_masks", on);
    }

    /** By default, a video's pose and mask are smoothed. */
    public Options setSmoothLandmarks(boolean on) {
      return set("smooth_landmarks", on);
    }
  }

  public static final class Result extends TaskResult.WithMasks {
    private final List<Landmark> poseLandmarks;
    private final List<Landmark> poseWorldLandmarks;
    private final List<Landmark> faceLandmarks;
    private final List<Landmark> leftHandLandmarks;
    private final List<Landmark> leftHandWorldLandmarks;
    private final List<Landmark> rightHandLandmarks;
    private final List<Landmark> rightHandWorldLandmarks;
    private final List<Category> faceBlendshapes;
    private final Optional<Image> segmentationMask;

    private Result(ResultReader reader) {
      super(reader);
      poseLandmarks = ResultReader.only(reader.landmarks("pose_landmarks"));
      poseWorldLandmarks = ResultReader.only(reader.landmarks("pose_world_landmarks"));
      faceLandmarks = ResultReader.only(reader.landmarks("face_landmarks"));
      leftHandLandmarks = ResultReader.only(reader.landmarks("left_hand_landmarks"));
      leftHandWorldLandmarks = ResultReader.only(reader.landmarks("left_hand_world_landmarks"));
      rightHandLandmarks = ResultReader.only(reader.landmarks("right_hand_landmarks"));
      rightHandWorldLandmarks = ResultReader.only(reader.landmarks("right_hand_world_landmarks"));
      faceBlendshapes = ResultReader.only(reader.categories("blendshapes"));
      segmentationMask = reader.masks("mask").stream().findFirst();
    }

    public List<Landmark> poseLandmarks() {
      return poseLandmarks;
    }

    public List<Landmark> poseWorldLandmarks() {
      return poseWorldLandmarks;
    }

    public List<Landmark> faceLandmarks() {
      return faceLandmarks;
    }

    public List<Landmark> leftHandLandmarks() {
      return leftHandLandmarks;
    }

    public List<Landmark> leftHandWorldLandmarks() {
      return leftHandWorldLandmarks;
    }

    public List<Landmark> rightHandLandmarks() {
      return rightHandLandmarks;
    }

    public List<Landmark> rightHandWorldLandmarks() {
      return rightHandWorldLandmarks;
    }

    public List<Category> faceBlendshapes() {
      return faceBlendshapes;
    }

    /** FLOAT32, from 0 to 1. */
    public Optional<Image> segmentationMask() {
      return segmentationMask;
    }
  }

  private HolisticLandmarker(Options options) {
    super("holistic_landmarker", options, Result::new);
  }

  public static HolisticLandmarker createFromOptions(Options options) {
    return new HolisticLandmarker(options);
  }

  public static HolisticLandmarker createFromFile(String path) {
    return new HolisticLandmarker(new Options().setModelAssetPath(path));
  }
}
