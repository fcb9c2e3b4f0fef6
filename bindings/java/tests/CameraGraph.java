package weft.tests;

import java.util.Collections;
import java.util.function.IntConsumer;
import weft.runtime.GlContext;
import weft.runtime.GpuApi;
import weft.runtime.Graph;
import weft.runtime.GraphOptions;
import weft.runtime.Image;
import weft.runtime.Outputs;
import weft.runtime.Packet;
import weft.runtime.ResourceLoader;
import weft.runtime.Texture;
import weft.runtime.WeftException;

/** Runs a graph on a camera's frames. Make it, use it and close it on the GL thread. */
final class CameraGraph implements AutoCloseable {
  private final Graph graph;
  private final GlContext gl;

  CameraGraph(String text, ResourceLoader assets) {
    try (GraphOptions options = new GraphOptions()) {
      options.shareCurrentEglContext().setGpu(GpuApi.GL).setResourceLoader(assets);
      gl = GlContext.fromCurrent(options);
      try {
        graph = Graph.fromText(text, options);
      } catch (WeftException e) {
        gl.close();
        throw e;
      }
    }
    graph.start();
  }

  /** {@code draw} gets the result as a GL_TEXTURE_2D, whose first row is its top. */
  void onFrame(int camera, float[] transform, int width, int height, long nanos, IntConsumer draw) {
    try (Image frame = gl.copyExternalTexture(camera, transform, width, height);
        Packet in = Packet.ofImage(frame);
        Outputs outputs = graph.process(nanos / 1000, Collections.singletonMap("in", in));
        Texture result = gl.textureOf(outputs.get("out").asImage())) {
      draw.accept(result.name());
    }
  }

  @Override
  public void close() {
    graph.close();
    gl.close();
  }
}
