package weft.tests;

import static java.util.Collections.singletonList;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static weft.runtime.WeftException.Code.FAILED_PRECONDITION;
import static weft.runtime.WeftException.Code.INVALID_ARGUMENT;
import static weft.runtime.WeftException.Code.NOT_FOUND;
import static weft.tests.Fixtures.MODELS;
import static weft.tests.Fixtures.assertFails;
import static weft.tests.Fixtures.astronaut;
import static weft.tests.Fixtures.direct;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import weft.runtime.Detection;
import weft.runtime.ElementType;
import weft.runtime.FaceDetector;
import weft.runtime.GlContext;
import weft.runtime.GpuApi;
import weft.runtime.GraphOptions;
import weft.runtime.HandLandmarker;
import weft.runtime.Image;
import weft.runtime.ImageEmbedder;
import weft.runtime.ImageProcessingOptions;
import weft.runtime.ImageSegmenter;
import weft.runtime.Landmark;
import weft.runtime.ObjectDetector;
import weft.runtime.PixelFormat;
import weft.runtime.PoseLandmarker;
import weft.runtime.Rect;
import weft.runtime.ResourceLoader;
import weft.runtime.RunningMode;
import weft.runtime.WeftException;

public final class TaskTest {
  private static final String FACES = "face_detection/face_detection_short_range.tflite";
  private static final ResourceLoader ASSETS = name -> Files.newInputStream(MODELS.resolve(name));
  private static final int SIDE = 512;

  @Rule public final Timeout hang = Timeout.seconds(120);

  private final Image photo = astronaut();
  private final Image blank =
      Image.copyOf(direct(SIDE * SIDE * 3), PixelFormat.RGB, ElementType.UINT8, SIDE, SIDE, 0);

  @After
  public void closeImages() {
    photo.close();
    blank.close();
  }

  /** Takes the name of each entry, and then that of its model. */
  private static ByteBuffer bundle(String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.setLevel(0);
      for (int i = 0; i < names.length; i += 2) {
        zip.putNextEntry(new ZipEntry(names[i]));
        Files.copy(MODELS.resolve(names[i + 1]), zip);
      }
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  private static ByteBuffer poseBundle() throws IOException {
    return bundle("pose_detector.tflite", "pose_detection/pose_detection.tflite",
        "pose_landmarks_detector.tflite", "pose_landmark/pose_landmark_full.tflite");
  }

  private static FaceDetector.Options faces() {
    return new FaceDetector.Options().setModelAsset(ASSETS, FACES);
  }

  private static FaceDetector.Options live(BiConsumer<FaceDetector.Result, Image> listener) {
    return faces().setRunningMode(RunningMode.LIVE_STREAM).setResultListener(listener);
  }

  // The box is the one that MediaPipe finds.
  private static void assertIsHerFace(FaceDetector.Result result) {
    assertEquals(1, result.detections().size());
    Detection face = result.detections().get(0);
    Rect box = face.boundingBox();
    assertEquals(177, box.left, 2);
    assertEquals(82, box.top, 2);
    assertEquals(95, box.width(), 2);
    assertEquals(95, box.height(), 2);
    assertEquals(0.922, face.categories().get(0).score(), 0.02);
    assertEquals(6, face.keypoints().size());
    assertEquals(0.3935, face.keypoints().get(0).x(), 0.002);
    assertEquals(0.2049, face.keypoints().get(0).y(), 0.002);
  }

  private static float valueAt(Image mask, int x, int y) {
    return mask.pixels().getFloat(y * mask.rowStride() + x * 4);
  }

  @Test
  public void theExample() throws IOException {
    ByteBuffer file = poseBundle();
    Image frame = photo;
    long timestampMs = 40;
    List<Landmark> noses = new ArrayList<>();
    PoseLandmarker.Options options = new PoseLandmarker.Options()
                                         .setModelAssetBuffer(file)
                                         .setRunningMode(RunningMode.VIDEO)
                                         .setNumPoses(2);
    try (PoseLandmarker poses = PoseLandmarker.createFromOptions(options);
        PoseLandmarker.Result result = poses.detectForVideo(frame, timestampMs)) {
      for (List<Landmark> person : result.landmarks()) noses.add(person.get(0));
    }
    assertEquals(1, noses.size());
    assertEquals(0.4350, noses.get(0).x(), 0.002);
    assertEquals(0.2499, noses.get(0).y(), 0.002);
    assertTrue(noses.get(0).visibility().get() > 0.9);
  }

  @Test
  public void aModelComesFromAPathABufferOrALoader() throws IOException {
    ByteBuffer padded = direct(1 << 20);
    padded.position(3).mark();
    padded.put(Files.readAllBytes(MODELS.resolve(FACES))).limit(padded.position()).reset();
    try (GraphOptions shared = new GraphOptions().setResourceLoader(ASSETS)) {
      for (FaceDetector.Options options :
          Arrays.asList(faces(), faces().setModelAssetBuffer(padded),
              faces().setModelAssetPath(MODELS.resolve(FACES).toString()),
              faces().setModelAssetPath(FACES).setGraphOptions(shared))) {
        try (FaceDetector detector = FaceDetector.createFromOptions(options)) {
          assertIsHerFace(detector.detect(photo));
          assertTrue(detector.detect(blank).detections().isEmpty());
        }
      }
    }
    assertEquals(3, padded.position());
  }

  @Test
  public void takesACamerasTexture() {
    float[] upright = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    try (ApplicationGl application = new ApplicationGl();
        GraphOptions shared = new GraphOptions().shareCurrentEglContext().setGpu(GpuApi.GL);
        GlContext gl = GlContext.fromCurrent(shared);
        FaceDetector detector = FaceDetector.createFromOptions(faces().setGraphOptions(shared))) {
      int source = ApplicationGl.newTexture(SIDE, SIDE);
      ApplicationGl.write(source, SIDE, SIDE, photo.pixels());
      int camera = ApplicationGl.newExternalTexture(source);
      try (Image frame = gl.copyExternalTexture(camera, upright, SIDE, SIDE)) {
        assertIsHerFace(detector.detect(frame));
      }
    }
  }

  @Test
  public void aTrackerKeepsItsIdAndAResultOutlivesItsTask() throws IOException {
    PoseLandmarker.Result first;
    PoseLandmarker.Result second;
    try (PoseLandmarker poses = PoseLandmarker.createFromOptions(new PoseLandmarker.Options()
                 .setModelAssetBuffer(poseBundle())
                 .setRunningMode(RunningMode.VIDEO)
                 .setOutputSegmentationMasks(true))) {
      first = poses.detectForVideo(photo, 10);
      assertFails(INVALID_ARGUMENT, "must rise", () -> poses.detectForVideo(photo, 10));
      assertFails(FAILED_PRECONDITION, "video mode", () -> poses.detect(photo));
      second = poses.detectForVideo(photo, 20);
    }
    assertEquals(1, first.ids().size());
    assertEquals(first.ids(), second.ids());
    assertEquals(20, second.timestampMs());
    first.close();

    Image mask = second.segmentationMasks().get(0);
    try (Image kept = mask.retain()) {
      second.close();
      assertThrows(IllegalStateException.class, mask::width);
      assertEquals(1, valueAt(kept, 220, 120), 0.1);
      assertEquals(0, valueAt(kept, 500, 10), 0.1);
    }
    assertEquals(33, second.worldLandmarks().get(0).size());
    assertThrows(UnsupportedOperationException.class, second.landmarks().get(0)::clear);
  }

  @Test
  public void aTurnedPictureNeedsItsRotation() {
    ByteBuffer turned = direct(SIDE * SIDE * 4);
    ByteBuffer pixels = photo.pixels();
    for (int i = 0; i < SIDE * SIDE; ++i) {
      turned.putInt(4 * i, pixels.getInt(4 * (i % SIDE * SIDE + SIDE - 1 - i / SIDE)));
    }
    ImageProcessingOptions upright = ImageProcessingOptions.DEFAULT.withRotationDegrees(90);
    try (Image image = Image.copyOf(turned, PixelFormat.RGBA, ElementType.UINT8, SIDE, SIDE, 0);
        FaceDetector detector = FaceDetector.createFromOptions(faces())) {
      Detection.Keypoint eye =
          detector.detect(image, upright).detections().get(0).keypoints().get(0);
      assertEquals(0.2049, eye.x(), 0.005);
      assertEquals(1 - 0.3935, eye.y(), 0.005);
      assertFails(INVALID_ARGUMENT, "multiple of 90",
          () -> detector.detect(image, upright.withRotationDegrees(45)));
      assertFails(INVALID_ARGUMENT, "region_of_interest",
          () -> detector.detect(image, upright.withRegionOfInterest(new Rect(0, 0, 1, 1))));
    }
  }

  @Test
  public void theSegmenterGivesTheMasksThatItIsAskedFor() {
    ImageSegmenter.Options options = new ImageSegmenter.Options().setModelAsset(
        ASSETS, "selfie_segmentation/selfie_segmentation.tflite");
    try (ImageSegmenter segmenter = ImageSegmenter.createFromOptions(options);
        ImageSegmenter.Result result = segmenter.segment(photo)) {
      assertEquals(singletonList("selfie"), segmenter.getLabels());
      assertEquals(1, valueAt(result.confidenceMasks().get(0), 220, 120), 0.1);
      assertFalse(result.categoryMask().isPresent());
    }
    options.setOutputConfidenceMasks(false).setOutputCategoryMask(true);
    try (ImageSegmenter segmenter = ImageSegmenter.createFromOptions(options);
        ImageSegmenter.Result result = segmenter.segment(blank)) {
      assertTrue(result.confidenceMasks().isEmpty());
      assertEquals(ElementType.UINT8, result.categoryMask().get().type());
    }
  }

  @Test
  public void badModelsAndOptionsAreNamed() throws IOException {
    assertFails(INVALID_ARGUMENT, "name no model",
        () -> FaceDetector.createFromOptions(new FaceDetector.Options()));
    assertFails(NOT_FOUND, "gone.task", () -> HandLandmarker.createFromFile("gone.task"));
    assertFails(NOT_FOUND, "gone.tflite",
        () -> FaceDetector.createFromOptions(faces().setModelAsset(ASSETS, "gone.tflite")));
    assertFails(INVALID_ARGUMENT, "min_detection_confidence must be from 0 to 1",
        () -> FaceDetector.createFromOptions(faces().setMinDetectionConfidence(Float.NaN)));
    assertFails(INVALID_ARGUMENT, "needs a callback",
        () -> FaceDetector.createFromOptions(faces().setRunningMode(RunningMode.LIVE_STREAM)));
    HandLandmarker.Options half = new HandLandmarker.Options().setModelAssetBuffer(
        bundle("hand_detector.tflite", "palm_detection/palm_detection_lite.tflite"));
    assertFails(NOT_FOUND, "hand_landmarks_detector", () -> HandLandmarker.createFromOptions(half));
    // To be refused for this, both lists must have been read.
    List<String> labels = Arrays.asList("a, \"b\"]\\", "caf\u00e9\n\0");
    ObjectDetector.Options both = new ObjectDetector.Options().setModelAsset(ASSETS, FACES);
    both.setCategoryAllowlist(labels).setCategoryDenylist(labels);
    assertFails(
        INVALID_ARGUMENT, "exclude each other", () -> ObjectDetector.createFromOptions(both));
  }

  @Test
  public void comparesEmbeddings() {
    float[] one = {3, 4};
    assertEquals(0.96, ImageEmbedder.cosineSimilarity(one, new float[] {4, 3}), 1e-6);
    assertFails(
        INVALID_ARGUMENT, "2 and 3", () -> ImageEmbedder.cosineSimilarity(one, new float[3]));
  }

  @Test
  public void aLiveTaskDropsFramesAndClosingWaitsForTheRest() {
    CompletableFuture<Void> sent = new CompletableFuture<>();
    List<FaceDetector.Result> results = new ArrayList<>();
    List<Image> frames = new ArrayList<>();
    FaceDetector detector = FaceDetector.createFromOptions(live((result, frame) -> {
      sent.join();
      results.add(result);
      frames.add(frame);
    }));
    for (int ms = 1; ms <= 5; ++ms) detector.detectAsync(photo, ms);
    photo.close();
    sent.complete(null);
    detector.close();
    assertEquals("[1, 5]",
        Arrays.toString(results.stream().mapToLong(FaceDetector.Result::timestampMs).toArray()));
    assertIsHerFace(results.get(1));
    assertThrows(IllegalStateException.class, frames.get(0)::width);
    assertThrows(IllegalStateException.class, () -> detector.detectAsync(blank, 6));
  }

  @Test
  public void failuresReachTheErrorListenerAndTheTaskGoesOn() throws Exception {
    RuntimeException thrown = new ArithmeticException();
    CompletableFuture<Void> failed = new CompletableFuture<>();
    List<WeftException> errors = new ArrayList<>();
    FaceDetector.Options options = live((result, frame) -> { throw thrown; });
    options.setErrorListener(error -> {
      errors.add(error);
      failed.complete(null);
    });
    try (FaceDetector detector = FaceDetector.createFromOptions(options);
        Image wide = Image.copyOf(direct(8), PixelFormat.GRAY, ElementType.INT64, 1, 1, 0)) {
      detector.detectAsync(wide, 0);
      failed.get();
      detector.detectAsync(photo, 1);
    }
    assertEquals(2, errors.size());
    assertTrue(errors.get(0).getMessage(), errors.get(0).getMessage().contains("int64"));
    assertSame(thrown, errors.get(1).getCause());
  }

  @Test
  public void aListenerMayFeedAndCloseItsTask() throws Exception {
    AtomicReference<FaceDetector> own = new AtomicReference<>();
    CompletableFuture<FaceDetector.Result> last = new CompletableFuture<>();
    own.set(FaceDetector.createFromOptions(live((result, frame) -> {
      if (result.timestampMs() == 0) {
        own.get().detectAsync(frame, 1);
        own.get().close();
      } else {
        last.complete(result);
      }
    })));
    own.get().detectAsync(photo, 0);
    assertIsHerFace(last.get());
    own.get().close();
  }

  @Test
  public void aTaskAndItsImageMayBeClosedDuringCalls() throws Exception {
    FaceDetector detector = FaceDetector.createFromOptions(faces());
    CountDownLatch running = new CountDownLatch(2);
    CompletableFuture<?> caller =
        CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
          for (;; running.countDown()) assertIsHerFace(detector.detect(photo));
        }));
    running.await();
    photo.close();
    detector.close();
    caller.get();
  }
}
