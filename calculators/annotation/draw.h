// What each kind of RenderAnnotation looks like.

#ifndef WEFT_CALCULATORS_ANNOTATION_DRAW_H_
#define WEFT_CALCULATORS_ANNOTATION_DRAW_H_

#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/annotation/font.h"
#include "weft/calculators/annotation/sketch.h"

namespace weft::internal::image {

// Draws any kind of annotation but text, which it skips.
void DrawShape(const mediapipe::RenderAnnotation& annotation, Sketch& sketch);

absl::Status DrawText(const mediapipe::RenderAnnotation& annotation, bool upside_down, Font& font,
                      Sketch& sketch);

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_ANNOTATION_DRAW_H_
