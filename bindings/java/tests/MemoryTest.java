package weft.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static weft.tests.Fixtures.PHOTO_WIDTH;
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

public final class MemoryTest {
  private static final int FRAMES = 100_000;
  private static final int WARM_UP = 10_000;
  // A leak of one smallest block in each frame would be 3.2 MB.
  private static final long TOLERANCE = 2 << 20;

  private static long settledBytes(int seconds) throws InterruptedException {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 10 * seconds; ++i) {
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
        // The JVM frees what its compiler has used only every five seconds.
        if (frame == WARM_UP)
          before = settledBytes(6);
        corner.putInt(0, frame);
        try (Outputs outputs = process(
                 graph, frame, Packet.ofImage(corner, PixelFormat.RGBA, 16, 8, PHOTO_WIDTH * 4))) {
          assertEquals(frame, outputs.get("out").asTensor().data().getInt(15 * 4));
        }
      }
      long growth = settledBytes(1) - before;
      System.out.println(
          storage + ": " + FRAMES + " frames grew native memory by " + growth + " bytes");
      // A fall fails too, since it could hide a leak.
      assertTrue(growth + " bytes", Math.abs(growth) < TOLERANCE);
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
}
