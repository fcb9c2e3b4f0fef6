package weft.runtime;

import java.nio.ByteBuffer;

/** One plane of a YUV picture, as {@code android.media.Image.Plane} describes it. */
public final class YuvPlane {
  final ByteBuffer buffer;
  final int rowStride;
  final int pixelStride;

  /** The samples start at the buffer's position. Both strides are in bytes. */
  public YuvPlane(ByteBuffer buffer, int rowStride, int pixelStride) {
    this.buffer = buffer;
    this.rowStride = rowStride;
    this.pixelStride = pixelStride;
  }

  static long[] stridesOf(YuvPlane y, YuvPlane u, YuvPlane v) {
    return new long[] {
        y.rowStride, y.pixelStride, u.rowStride, u.pixelStride, v.rowStride, v.pixelStride};
  }
}
