package weft.tests;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.zip.CRC32;
import weft.runtime.Graph;
import weft.runtime.GraphOptions;
import weft.runtime.Packet;
import weft.runtime.PixelFormat;
import weft.runtime.Tensor;

/**
 * RunAsset ASSETS GRAPH PICTURE.rgba WIDTH HEIGHT: runs a graph from an unpacked AAR, as an app
 * would. Prints the shape and checksum of the result. It exits with the graph still running.
 */
public final class RunAsset {
  public static void main(String[] args) throws IOException {
    Path assets = Paths.get(args[0]);
    String text = new String(Files.readAllBytes(assets.resolve(args[1])), StandardCharsets.UTF_8);
    ByteBuffer pixels = ByteBuffer.wrap(Files.readAllBytes(Paths.get(args[2])));
    // As AssetManager does, it knows nothing outside the assets.
    GraphOptions options = new GraphOptions().setResourceLoader(
        name -> Files.newInputStream(Paths.get(args[0], name)));
    Graph graph = Graph.fromText(text, options);
    graph.start();
    Packet in = Packet.ofImage(
        pixels, PixelFormat.RGBA, Integer.parseInt(args[3]), Integer.parseInt(args[4]), 0);
    Tensor out = graph.process(0, Collections.singletonMap("in", in)).get("out").asTensor();
    CRC32 checksum = new CRC32();
    checksum.update(out.data());
    System.out.println(Arrays.toString(out.shape()) + " " + checksum.getValue());
  }

  private RunAsset() {}
}
