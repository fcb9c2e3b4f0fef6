package weft.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static weft.runtime.ElementType.UINT8;
import static weft.tests.Fixtures.PHOTO_WIDTH;
import static weft.tests.Fixtures.direct;
import static weft.tests.Fixtures.onGpu;
import static weft.tests.Fixtures.photo;
import static weft.tests.Fixtures.process;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Test;
import weft.runtime.Graph;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.PixelFormat;
import weft.runtime.Tensor;

public final class MemoryTest {
  private static final int FRAMES = 100_000;
  private static final int WARM_UP = 10_000;
  // A leak of one smallest block in each frame would be 3.2 MB.
  private static final long TOLERANCE = 2 << 20;

  private static long settledBytes() throws InterruptedException {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 10; ++i) {
      System.gc();
      Thread.sleep(100);
      least = Math.min(least, ApplicationGl.allocatedBytes());
    }
    return least;
  }

  private static void runFrames(String storage) throws Exception {
    ByteBuffer corner = photo();
    AtomicInteger heard = new AtomicInteger();
    try (Graph graph = Graph.fromText(onGpu(storage, "flip { axes: 1 }"))) {
      graph.addListener("out", packet -> heard.incrementAndGet());
      graph.start();
      long before = 0;
      for (int frame = 0; frame < WARM_UP + FRAMES; ++frame) {
        if (frame == WARM_UP)
          before = settledBytes();
        corner.putInt(0, frame);
        try (Outputs outputs = process(
                 graph, frame, Packet.ofImage(corner, PixelFormat.RGBA, 16, 8, PHOTO_WIDTH * 4))) {
          assertEquals(frame, outputs.get("out").asTensor().data().getInt(15 * 4));
        }
      }
      long growth = settledBytes() - before;
      System.out.println(
          storage + ": " + FRAMES + " frames grew native memory by " + growth + " bytes");
      assertTrue(growth + " bytes", growth < TOLERANCE);
      assertEquals(WARM_UP + FRAMES, heard.get());
    }
  }

  @Test
  public void isFlatOnGl() throws Exception {
    runFrames("GL_TEXTURE");
  }

  @Test
  public void isFlatOnOpenCl() throws Exception {
    runFrames("CL_BUFFER");
  }

  @Test
  public void largeBuffersDoNotWaitForJavasHeapToFill() {
    ByteBuffer frame = direct(8 << 20);
    long before = ApplicationGl.allocatedBytes();
    for (int i = 0; i < 300; ++i) {
      try (Tensor tensor = Tensor.copyOf(frame, UINT8, new long[] {frame.capacity()}, 0)) {
        assertEquals(frame.capacity(), tensor.data().remaining());
      }
      assertTrue(ApplicationGl.allocatedBytes() - before < 1 << 30);
    }
  }
}
