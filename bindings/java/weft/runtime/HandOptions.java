package weft.runtime;

/**
 * The options of the two tasks that find hands.
 *
 * @param <O> the class itself, which each setter returns
 * @param <R> the task's result
 */
public abstract class HandOptions<O, R extends TaskResult> extends TaskOptions<O, R> {
  HandOptions() {}

  public O setNumHands(int most) {
    return set("num_hands", most);
  }

  public O setMinHandDetectionConfidence(float threshold) {
    return set("min_hand_detection_confidence", threshold);
  }

  public O setMinHandPresenceConfidence(float threshold) {
    return set("min_hand_presence_confidence", threshold);
  }

  /** A detected subject is a tracked one if their regions overlap by more than this. */
  public O setMinTrackingConfidence(float threshold) {
    return set("min_tracking_confidence", threshold);
  }

  /** By default, a video is not smoothed. */
  public O setSmoothLandmarks(boolean on) {
    return set("smooth_landmarks", on);
  }
}
