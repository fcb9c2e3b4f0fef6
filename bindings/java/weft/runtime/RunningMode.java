package weft.runtime;

/** How a task takes its pictures. */
public enum RunningMode {
  /** Each picture stands alone. */
  IMAGE,
  /** Subjects are tracked from frame to frame. */
  VIDEO,
  /** As VIDEO, but results come to a listener, and frames are dropped to keep up. */
  LIVE_STREAM
}
