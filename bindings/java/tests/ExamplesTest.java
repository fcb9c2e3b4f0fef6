package weft.tests;

import static org.junit.Assert.assertEquals;
import static weft.tests.Fixtures.PASS;
import static weft.tests.Fixtures.bytes;
import static weft.tests.Fixtures.onGpu;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.Test;
import weft.runtime.ElementType;
import weft.runtime.Graph;
import weft.runtime.Outputs;
import weft.runtime.Packet;

public final class ExamplesTest {
  @Test
  public void theFirstProgram() {
    String text = onGpu("AUTO", "transpose {}");
    ByteBuffer directBuffer = bytes(1, 2, 3, 4, 5, 6);
    try (Graph graph = Graph.fromText(text);
        Packet in = Packet.ofTensor(directBuffer, ElementType.UINT8, new long[] {2, 3})) {
      graph.start();
      try (Outputs outputs = graph.process(0, Collections.singletonMap("in", in))) {
        ByteBuffer result = outputs.get("out").asTensor().data();
        assertEquals(bytes(1, 4, 2, 5, 3, 6), result);
      }
    }
  }

  @Test
  public void listening() {
    List<Integer> results = new ArrayList<>();
    try (Graph graph = Graph.fromText(PASS)) {
      graph.addListener("out", packet -> results.add(packet.asInt()));
      graph.start();
      for (int i = 0; i < 3; ++i) {
        try (Packet packet = Packet.ofInt(i)) {
          graph.addPacket("in", packet, i * 1000L);
        }
      }
      graph.closeAllInputs();
      graph.waitUntilDone(Duration.ofSeconds(30));
    }
    assertEquals(Arrays.asList(0, 1, 2), results);
  }
}
