package weft.runtime;

/** An image's channels, in the order of memory. */
public enum PixelFormat {
  GRAY(1),
  GRAY_ALPHA(2),
  RGB(3),
  RGBA(4),
  BGRA(4);

  private final int channels;

  PixelFormat(int channels) {
    this.channels = channels;
  }

  public int channels() {
    return channels;
  }
}
