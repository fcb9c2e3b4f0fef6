package weft.runtime;

/** What a tensor's or an image's elements are. */
public enum ElementType {
  FLOAT16(2),
  FLOAT32(4),
  UINT8(1),
  INT8(1),
  INT32(4),
  INT64(8),
  CHAR(1),
  /** One byte, 0 or 1. */
  BOOL(1),
  FLOAT64(8),
  INT16(2),
  UINT16(2),
  UINT32(4),
  UINT64(8);

  private final int bytes;

  ElementType(int bytes) {
    this.bytes = bytes;
  }

  /** The size of one element. */
  public int bytes() {
    return bytes;
  }
}
