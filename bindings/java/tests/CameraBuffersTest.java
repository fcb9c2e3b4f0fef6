package weft.tests;

import static org.junit.Assert.assertEquals;
import static weft.runtime.WeftException.Code.INVALID_ARGUMENT;
import static weft.tests.Fixtures.assertFails;
import static weft.tests.Fixtures.bytes;
import static weft.tests.Fixtures.eventually;
import static weft.tests.Fixtures.onGpu;

import android.hardware.HardwareBuffer;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntBiFunction;
import org.junit.Test;
import weft.runtime.ElementType;
import weft.runtime.GpuApi;
import weft.runtime.Graph;
import weft.runtime.GraphOptions;
import weft.runtime.HardwareBuffers;
import weft.runtime.HardwareView;
import weft.runtime.Image;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.PixelFormat;
import weft.runtime.Tensor;
import weft.runtime.YuvColors;
import weft.runtime.YuvPlane;

/** YUV planes and hardware buffers. It runs with a stand-in for Android. */
public final class CameraBuffersTest {
  private static final YuvColors COLORS = YuvColors.BT601_FULL;

  private static ByteBuffer pixelsOf(Image image) {
    ByteBuffer pixels =
        ByteBuffer.allocate(image.width() * image.height() * image.format().channels());
    image.copyTo(pixels);
    pixels.flip();
    return pixels;
  }

  @Test
  public void androidsPlanesAreSharedOrCopied() throws Exception {
    // Two red pixels and a grey one, in NV21. Each chroma plane ends with its last sample.
    ByteBuffer chroma = bytes(255, 85, 128, 128);
    YuvPlane y = new YuvPlane(bytes(76, 76, 100), 8, 1);
    YuvPlane u = new YuvPlane((ByteBuffer) chroma.duplicate().position(1), 8, 2);
    YuvPlane v = new YuvPlane((ByteBuffer) chroma.duplicate().limit(3), 8, 2);
    ByteBuffer expected = bytes(254, 0, 0, 254, 0, 0, 100, 100, 100);
    AtomicInteger releases = new AtomicInteger();
    try (Image shared = Image.wrapYuv(y, u, v, 3, 1, COLORS, releases::incrementAndGet);
        Image copied = Image.copyOfYuv(y, u, v, 3, 1, COLORS)) {
      assertEquals(expected, pixelsOf(shared));
      assertEquals(expected, pixelsOf(copied));
      assertEquals(0, releases.get());
    }
    assertFails(INVALID_ARGUMENT, "Y plane takes 4 bytes",
        () -> Image.wrapYuv(y, u, v, 4, 1, COLORS, releases::incrementAndGet));
    eventually(() -> releases.get() == 2);
  }

  @Test
  public void aViewsBufferCanBeWrappedAgain() throws Exception {
    ByteBuffer given = bytes(1, 2, 3, 4, 5, 6, 7, 8);
    long[] shape = {2, 4};
    AtomicInteger releases = new AtomicInteger();
    try (GraphOptions options = new GraphOptions().setGpu(GpuApi.GL);
        HardwareBuffers buffers = HardwareBuffers.create(options);
        Image image = Image.copyOf(given, PixelFormat.RGBA, ElementType.UINT8, 1, 2, 0);
        Tensor tensor = Tensor.copyOf(given, ElementType.UINT8, shape, 0);
        HardwareView picture = buffers.viewOf(image); HardwareView blob = buffers.viewOf(tensor);
        Image imageAgain = buffers.wrapImage(
            picture.buffer(), COLORS, picture.takeReadyFence(), releases::incrementAndGet);
        Tensor tensorAgain = buffers.wrapTensor(blob.buffer(), ElementType.UINT8, shape,
            blob.takeReadyFence(), releases::incrementAndGet)) {
      assertEquals(given, pixelsOf(imageAgain));
      assertEquals(given, tensorAgain.data());
      blob.setDoneFence(-1);
      assertFails(INVALID_ARGUMENT, "buffer",
          () -> buffers.wrapImage("no buffer", COLORS, -1, releases::incrementAndGet));
      int noFence = Integer.MAX_VALUE;
      assertFails(INVALID_ARGUMENT, "descriptor",
          () -> buffers.wrapImage(picture.buffer(), COLORS, noFence, releases::incrementAndGet));
      Runnable count = releases::incrementAndGet;
      assertFails(INVALID_ARGUMENT, "descriptor",
          () -> buffers.wrapTensor(blob.buffer(), ElementType.UINT8, shape, noFence, count));
    }
    eventually(() -> releases.get() == 5);
  }

  /** {@code show} waits for its ready fence and closes it. It returns its done fence, or -1. */
  static void showFrame(Graph graph, HardwareBuffers buffers, long timestamp, HardwareBuffer frame,
      int filled, Runnable onRelease, ToIntBiFunction<HardwareBuffer, Integer> show) {
    try (Image image = buffers.wrapImage(frame, YuvColors.BT601_FULL, filled, onRelease);
        Packet in = Packet.ofImage(image);
        Outputs outputs = graph.process(timestamp, Collections.singletonMap("in", in));
        HardwareView view = buffers.viewOf(outputs.get("out").asImage());
        HardwareBuffer result = (HardwareBuffer) view.buffer()) {
      view.setDoneFence(show.applyAsInt(result, view.takeReadyFence()));
    }
  }

  @Test
  public void theExampleShowsAGraphsResult() throws Exception {
    ByteBuffer given = bytes(1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4);
    ByteBuffer transposed = bytes(1, 1, 1, 1, 3, 3, 3, 3, 2, 2, 2, 2, 4, 4, 4, 4);
    AtomicInteger releases = new AtomicInteger();
    Runnable count = releases::incrementAndGet;
    try (GraphOptions options = new GraphOptions().setGpu(GpuApi.GL);
        HardwareBuffers buffers = HardwareBuffers.create(options);
        Image image = Image.copyOf(given, PixelFormat.RGBA, ElementType.UINT8, 2, 2, 0);
        HardwareView camera = buffers.viewOf(image);
        HardwareBuffer frame = (HardwareBuffer) camera.buffer();
        Graph graph = Graph.fromText(onGpu("AUTO", "transpose { perm: [1, 0, 2] }"), options)) {
      graph.start();
      showFrame(graph, buffers, 0, frame, camera.takeReadyFence(), count, (result, ready) -> {
        try (Image shown = buffers.wrapImage(result, COLORS, ready, count)) {
          assertEquals(transposed, pixelsOf(shown));
        }
        return -1;
      });
    }
    eventually(() -> releases.get() == 2);
  }
}
