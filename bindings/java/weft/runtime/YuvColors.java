package weft.runtime;

/** The matrix and the range of a YUV picture. In the limited range, black is 16 and white 235. */
public enum YuvColors {
  BT601_LIMITED,
  /** Usual for Android's cameras. */
  BT601_FULL,
  /** Usual for HD video. */
  BT709_LIMITED,
  BT709_FULL
}
