package weft.tests;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static weft.runtime.ElementType.UINT8;
import static weft.runtime.WeftException.Code.FAILED_PRECONDITION;
import static weft.runtime.WeftException.Code.INVALID_ARGUMENT;
import static weft.tests.Fixtures.PHOTO_HEIGHT;
import static weft.tests.Fixtures.PHOTO_WIDTH;
import static weft.tests.Fixtures.assertFails;
import static weft.tests.Fixtures.bytes;
import static weft.tests.Fixtures.direct;
import static weft.tests.Fixtures.onGpu;
import static weft.tests.Fixtures.photo;
import static weft.tests.Fixtures.process;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntBinaryOperator;
import org.junit.Test;
import weft.runtime.GlContext;
import weft.runtime.Graph;
import weft.runtime.GraphOptions;
import weft.runtime.Image;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.PixelFormat;
import weft.runtime.Texture;
import weft.runtime.WeftException;

public final class GpuTest {
  private static final int W = PHOTO_WIDTH;
  private static final int H = PHOTO_HEIGHT;
  private static final String TRANSPOSE = "transpose { perm: [1, 0, 2] }";
  // What SurfaceTexture gives for a buffer that is upright.
  private static final float[] UPRIGHT = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};

  /** The picture whose pixel (x, y) is the one of {@code rgba} at the given index. */
  private static ByteBuffer rearranged(
      ByteBuffer rgba, int width, int height, IntBinaryOperator index) {
    ByteBuffer result = direct(width * height * 4);
    for (int i = 0; i < width * height; ++i) {
      result.putInt(4 * i, rgba.getInt(4 * index.applyAsInt(i % width, i / width)));
    }
    return result;
  }

  private static ByteBuffer transposed(ByteBuffer photo) {
    return rearranged(photo, H, W, (x, y) -> x * W + y);
  }

  private static ByteBuffer readTexture(GlContext gl, Image image) {
    ByteBuffer rgba = direct(image.width() * image.height() * 4);
    try (Texture texture = gl.textureOf(image)) {
      ApplicationGl.read(texture.name(), image.width(), image.height(), rgba);
    }
    return rgba;
  }

  @Test
  public void aPaddedPhotographIsTransposedInEveryStorage() throws Exception {
    ByteBuffer photo = photo();
    ByteBuffer padded = rearranged(photo, W + 13, H, (x, y) -> x < W ? y * W + x : 0);
    for (String storage : Arrays.asList("GL_BUFFER", "GL_TEXTURE", "CL_BUFFER", "CL_IMAGE")) {
      try (Graph graph = Graph.fromText(onGpu(storage, TRANSPOSE))) {
        graph.start();
        try (Outputs outputs =
                 process(graph, 0, Packet.ofImage(padded, PixelFormat.RGBA, W, H, (W + 13) * 4))) {
          assertArrayEquals(new long[] {W, H, 4}, outputs.get("out").asTensor().shape());
          assertEquals(storage, transposed(photo), outputs.get("out").asImage().pixels());
        }
      }
    }
  }

  @Test
  public void aTextureGoesInWithNoCopyAndOneComesOut() throws Exception {
    CountDownLatch released = new CountDownLatch(1);
    try (ApplicationGl application = new ApplicationGl();
        GraphOptions options = new GraphOptions().shareCurrentEglContext();
        GlContext gl = GlContext.fromCurrent(options);
        Graph graph = Graph.fromText(onGpu("GL_TEXTURE", TRANSPOSE), options)) {
      int name = ApplicationGl.newTexture(W, H);
      ApplicationGl.write(name, W, H, photo());
      graph.start();
      try (Image image = gl.wrapTexture(name, PixelFormat.RGBA, W, H, released::countDown);
          Texture same = gl.textureOf(image);
          Outputs outputs = process(graph, 0, Packet.ofImage(image))) {
        assertEquals(name, same.name());
        assertEquals(transposed(photo()), readTexture(gl, outputs.get("out").asImage()));
      }
      released.await();
    }
  }

  @Test
  public void aCameraFrameFollowsItsTransformWhateverTheState() throws Exception {
    ByteBuffer photo = photo();
    float[] turned = {0, -1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 1};
    float[] topLeft = {100f / W, 0, 0, 0, 0, -50f / H, 0, 0, 0, 0, 1, 0, 0, 50f / H, 0, 1};
    try (ApplicationGl application = new ApplicationGl();
        GraphOptions options = new GraphOptions().shareCurrentEglContext();
        GlContext gl = GlContext.fromCurrent(options)) {
      int source = ApplicationGl.newTexture(W, H);
      ApplicationGl.write(source, W, H, photo);
      int camera = ApplicationGl.newExternalTexture(source);
      ApplicationGl.clutterState();
      int[] state = ApplicationGl.state();
      assertEquals(0, state[0]);
      try (Image upright = gl.copyExternalTexture(camera, UPRIGHT, W, H);
          Image clockwise = gl.copyExternalTexture(camera, turned, H, W);
          Image cropped = gl.copyExternalTexture(camera, topLeft, 100, 50)) {
        assertFails(INVALID_ARGUMENT, "not a GL_TEXTURE_EXTERNAL_OES",
            () -> gl.copyExternalTexture(source, UPRIGHT, W, H));
        assertArrayEquals(state, ApplicationGl.state());
        ApplicationGl.write(source, W, H, direct(W * H * 4));
        assertEquals(photo, upright.pixels());
        assertEquals(rearranged(photo, H, W, (x, y) -> (H - 1 - x) * W + y), clockwise.pixels());
        assertEquals(rearranged(photo, 100, 50, (x, y) -> y * W + x), readTexture(gl, cropped));
      }
    }
  }

  @Test
  public void theManualsCameraExampleKeepsUpWithChangingFrames() throws Exception {
    String text = onGpu("AUTO", TRANSPOSE);
    try (ApplicationGl application = new ApplicationGl();
        CameraGraph graph = new CameraGraph(text, name -> null)) {
      int source = ApplicationGl.newTexture(W, H);
      int camera = ApplicationGl.newExternalTexture(source);
      ByteBuffer photo = photo();
      ByteBuffer shown = direct(W * H * 4);
      for (int frame = 0; frame < 20; ++frame) {
        int shift = frame;
        ByteBuffer moved = rearranged(photo, W, H, (x, y) -> y * W + (x + shift) % W);
        ApplicationGl.write(source, W, H, moved);
        graph.onFrame(camera, UPRIGHT, W, H, frame * 33_000_000L,
            name -> ApplicationGl.read(name, H, W, shown));
        assertEquals(transposed(moved), shown);
      }
    }
  }

  @Test
  public void wrongTexturesAndThreadsAreRefused() throws Exception {
    try (ApplicationGl application = new ApplicationGl();
        GraphOptions options = new GraphOptions().shareCurrentEglContext();
        GlContext gl = GlContext.fromCurrent(options);
        Image image = Image.copyOf(bytes(1, 2, 3, 4), PixelFormat.RGBA, UINT8, 1, 1, 0)) {
      int name = ApplicationGl.newTexture(2, 2);
      int camera = ApplicationGl.newExternalTexture(name);
      assertFails(
          INVALID_ARGUMENT, "is 2x2", () -> gl.wrapTexture(name, PixelFormat.RGBA, 3, 2, null));
      assertFails(
          INVALID_ARGUMENT, "no texture", () -> gl.copyExternalTexture(9999, UPRIGHT, 2, 2));
      assertFails(
          INVALID_ARGUMENT, "16 numbers", () -> gl.copyExternalTexture(camera, new float[9], 2, 2));
      assertThrows(WeftException.class, () -> gl.copyExternalTexture(camera, UPRIGHT, 0, 2));
      Texture texture = gl.textureOf(image);
      CompletableFuture
          .runAsync(() -> {
            assertFails(FAILED_PRECONDITION, "not current", () -> gl.textureOf(image));
            assertFails(FAILED_PRECONDITION, "not current",
                () -> gl.copyExternalTexture(camera, UPRIGHT, 2, 2));
            texture.close();
          })
          .get();
      assertThrows(IllegalStateException.class, texture::name);
    }
  }
}
