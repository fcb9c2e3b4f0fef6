package weft.runtime;

import java.util.List;
import java.util.Optional;

/** Gives the class of each pixel. */
public final class ImageSegmenter extends VisionTask<ImageSegmenter.Result> {
  public static final class Options extends TaskOptions<Options, Result> {
    /** The default is true. */
    public Options setOutputConfidenceMasks(boolean on) {
      return set("output_confidence_masks", on);
    }

    public Options setOutputCategoryMask(boolean on) {
      return set("output_category_mask", on);
    }

    /** The language of the labels, if the model has several. The default is "en". */
    public Options setDisplayNamesLocale(String locale) {
      return set("display_names_locale", quoted(locale));
    }
  }

  public static final class Result extends TaskResult.WithMasks {
    private final List<Image> confidenceMasks;
    private final Optional<Image> categoryMask;

    private Result(ResultReader reader) {
      super(reader);
      confidenceMasks = reader.masks("confidence_masks");
      categoryMask = reader.masks("category_mask").stream().findFirst();
    }

    /** One for each class: FLOAT32, from 0 to 1. */
    public List<Image> confidenceMasks() {
      return confidenceMasks;
    }

    /** Each pixel's class, as a byte. */
    public Optional<Image> categoryMask() {
      return categoryMask;
    }
  }

  private ImageSegmenter(Options options) {
    super("image_segmenter", options, Result::new);
  }

  public static ImageSegmenter createFromOptions(Options options) {
    return new ImageSegmenter(options);
  }

  public static ImageSegmenter createFromFile(String path) {
    return new ImageSegmenter(new Options().setModelAssetPath(path));
  }

  public Result segment(Image picture) {
    return segment(picture, ImageProcessingOptions.DEFAULT);
  }

  public Result segment(Image picture, ImageProcessingOptions processing) {
    return run(RunningMode.IMAGE, picture, processing, 0);
  }

  public Result segmentForVideo(Image frame, long timestampMs) {
    return segmentForVideo(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public Result segmentForVideo(Image frame, ImageProcessingOptions processing, long timestampMs) {
    return run(RunningMode.VIDEO, frame, processing, timestampMs);
  }

  public void segmentAsync(Image frame, long timestampMs) {
    segmentAsync(frame, ImageProcessingOptions.DEFAULT, timestampMs);
  }

  public void segmentAsync(Image frame, ImageProcessingOptions processing, long timestampMs) {
    run(RunningMode.LIVE_STREAM, frame, processing, timestampMs);
  }

  /** The names of the classes, by index. */
  public List<String> getLabels() {
    return labels();
  }
}
