package weft.tests;

import java.nio.file.Files;
import java.nio.file.Paths;
import weft.runtime.FaceDetector;

/**
 * RunTask ASSETS MODEL: prints how many faces the task of an unpacked AAR finds in a photograph.
 */
public final class RunTask {
  public static void main(String[] args) {
    FaceDetector.Options options = new FaceDetector.Options().setModelAsset(
        name -> Files.newInputStream(Paths.get(args[0], name)), args[1]);
    try (FaceDetector detector = FaceDetector.createFromOptions(options)) {
      System.out.println(detector.detect(Fixtures.astronaut()).detections().size());
    }
  }

  private RunTask() {}
}
