#include "weft/gpu/element/element_text.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "weft/formats/raster/element.h"
#include "weft/gpu/element/addressing.h"
#include "weft/gpu/element/remainders.h"
#include "weft/gpu/kernel/convert_text.h"

namespace weft::internal {
namespace {

using Values = ElementKernel::Values;

// Gives the functions of docs/kernels.md one meaning in both languages.
constexpr char kMath[] = R"(
float weft_fract(float x) { return x - floor(x); }
float weft_mod(float x, float y) { return x - y * floor(x / y); }
#undef fract
#undef round
#define fract weft_fract
#define mod weft_mod
#define round rint
#ifdef GL_ES
#define WEFT_OUT out
#define atan2 atan
#else
#define WEFT_OUT
#define WEFT_OVERLOAD __attribute__((overloadable))
#define WEFT_MIN_MAX(T, A, B) \
  WEFT_OVERLOAD T weft_min(A a, B b) { return min((T)a, (T)b); } \
  WEFT_OVERLOAD T weft_max(A a, B b) { return max((T)a, (T)b); }
WEFT_MIN_MAX(int, int, int)
WEFT_MIN_MAX(float, int, float)
WEFT_MIN_MAX(float, float, int)
WEFT_MIN_MAX(float, float, float)
WEFT_OVERLOAD int weft_abs(int x) { return abs(x); }
WEFT_OVERLOAD float weft_abs(float x) { return fabs(x); }
#undef abs
#undef min
#undef max
#undef clamp
#define abs weft_abs
#define min weft_min
#define max weft_max
#define clamp(x, low, high) weft_min(weft_max(x, low), high)
#define float(x) ((float)(x))
#define int(x) ((int)(x))
#endif
)";

// Keywords of one language or the other that people would give to variables.
constexpr const char* kEverydayKeywords[] = {
    "active",   "buffer", "common",    "constant",  "filter",  "fixed",    "flat",     "global",
    "half",     "in",     "input",     "kernel",    "local",   "long",     "out",      "output",
    "patch",    "sample", "shared",    "short",     "smooth",  "cast",     "centroid", "class",
    "external", "layout", "partition", "precision", "private", "template", "uniform"};

// $0 is the object, and an element is a uint2, as in convert_text.h.

// $1 is the indices, $2 clamps them into the position, $3 is its offset, $4 reads that, and $5
// makes a value of type $6 from the converted bits.
constexpr char kRead[] = R"($6 $0_read(WEFT_SCOPE$1) {
$2uint at = $3;
uint bits = $0_convert($4).x;
return $5;
}
)";

// The body is in a function, and in the scope of its variables. So it can return, but cannot hide
// an output behind a declaration, or break out of our loop.
constexpr char kElement[] = R"(
void weft_element(WEFT_SCOPE$POSITION, WEFT_OUT uint2 weft_results[WEFT_OUTPUTS]) {
$DECLARATIONS
$MACROS
#define return do { $RESULTS return; } while (false)
$MARK
$BODY
#undef return
$UNDEFINITIONS
$RESULTS
}
)";

constexpr char kEachLane[] = R"(
uint weft_item = group_index * GROUP_SIZE + local_index;
uint weft_texel = weft_first_texel + weft_item;
$FIRST_LANE
uint2 weft_stored[4u * WEFT_OUTPUTS];
for (uint lane = 0u; lane < 4u; ++lane) {
  uint2 results[WEFT_OUTPUTS];
  for (uint i = 0u; i < WEFT_OUTPUTS; ++i) results[i] = wide(0u);
  if (weft_first + lane < weft_end) weft_element(WEFT_IN_SCOPE$POSITION, results);
  for (uint i = 0u; i < WEFT_OUTPUTS; ++i) weft_stored[4u * i + lane] = results[i];
  $NEXT_LANE
}
)";

// $0 is the object, $1 to $4 are its lanes, $5 is the bits in a lane and $6 those in a texel.
// $7 is the place of the texel in the binding.
constexpr char kStore[] = R"(if (weft_texel < $0_texels) {
  $0_write$6($7, weft_join$5(make_uint4($1.x, $2.x, $3.x, $4.x)));
}
)";
constexpr char kStore64[] = R"(if (weft_texel < $0_texels) {
  $0_write128($7 * 2u, weft_pair($1, $2));
  $0_write128($7 * 2u + 1u, weft_pair($3, $4));
}
)";

std::string Float(double value) {
  return absl::StrCat("as_float(", std::bit_cast<uint32_t>(static_cast<float>(value)), "u)");
}

const char* TypeName(Values values) { return values == Values::kInteger ? "int" : "float"; }

ElementType TypeOf(Values values) {
  return values == Values::kInteger ? ElementType::kInt32 : ElementType::kFloat32;
}

class Generator {
 public:
  Generator(const ElementKernel& source, std::span<const ObjectForm> forms,
            const ElementTarget& target)
      : source_(source), forms_(forms), target_(target) {
    kernel_.constants = {{"GROUP_SIZE", target.group_size},
                         {"WEFT_OUTPUTS", source.outputs.size()}};
    kernel_.group_size = target.group_size;
    kernel_.functions = ConversionLibrary();
  }

  Kernel Run() {
    for (const char* keyword : kEverydayKeywords) Define(keyword, Safe(keyword));
    for (const ElementKernel::Object& input : source_.inputs) AddInput(input);
    for (const ElementKernel::Constant& constant : source_.constants) AddInput({constant.name});
    const int first_output = next_object_;
    const Addressing walk = AddressingOf(first_output);
    std::string position;
    std::string declared_position;
    for (int axis = 0; axis < std::ssize(source_.index); ++axis) {
      position += ", " + Addressing::Position(axis);
      declared_position += ", uint " + Addressing::Position(axis);
      Declare("int", source_.index[axis], "to_int(" + Addressing::Position(axis) + ")");
    }
    for (const ElementKernel::Object& output : source_.outputs) AddOutput(output);
    kernel_.body = absl::StrReplaceAll(kEachLane, {{"$FIRST_LANE", walk.FirstLane()},
                                                   {"$POSITION", position},
                                                   {"$NEXT_LANE", walk.NextLane()}});
    for (int i = first_output; i < std::ssize(forms_); ++i) AddStore(i, i - first_output);
    for (const std::string& name : source_.parameters) {
      kernel_.parameters.push_back("weft_given_" + name);
      Declare("float", name, "as_float(" + kernel_.parameters.back() + ")");
    }
    kernel_.parameters.emplace_back("weft_first_texel");

    std::string body = source_.body;
    if (target_.api == GpuApi::kGl) {
      kernel_.functions += kGlslRemainders;
      body = RewriteRemainders(body);
    }
    kernel_.functions +=
        kMath + absl::StrReplaceAll(kElement, {{"$POSITION", declared_position},
                                               {"$DECLARATIONS", declarations_},
                                               {"$MACROS", macros_},
                                               {"$MARK", kBodyMark},
                                               {"$BODY", body},
                                               {"$UNDEFINITIONS", undefinitions_},
                                               {"$RESULTS", absl::StrJoin(results_, " ")}});
    return std::move(kernel_);
  }

 private:
  static std::string Prefix(int object) { return absl::StrCat("weft_", object); }
  static std::string Window(int object, int window) {
    return window == 0 ? Prefix(object) : absl::StrCat(Prefix(object), "_window", window);
  }
  // Whatever the user's names are, they meet nothing of the languages' or of ours.
  static std::string Safe(const std::string& name) { return "weft_user_" + name; }

  static std::string Call(int input, std::vector<std::string> indices) {
    indices.insert(indices.begin(), "WEFT_IN_SCOPE");
    return absl::StrCat(Prefix(input), "_read(", absl::StrJoin(indices, ", "), ")");
  }

  Addressing AddressingOf(int object) const {
    return {Prefix(object), forms_[object].rank, forms_[object].layout};
  }

  // For the body alone. `head` is the name, with its parameters if it has any.
  void Define(const std::string& head, const std::string& meaning) {
    const std::string name = head.substr(0, head.find('('));
    absl::SubstituteAndAppend(&macros_, "#undef $0\n#define $1 $2\n", name, head, meaning);
    absl::SubstituteAndAppend(&undefinitions_, "#undef $0\n", name);
  }

  void Declare(const char* type, const std::string& name, const std::string& value) {
    absl::SubstituteAndAppend(&declarations_, "$0 $1 = $2;\n", type, Safe(name), value);
    Define(name, Safe(name));
  }

  // With its extents. Returns its number.
  int AddObject(Access access, int width) {
    const int object = next_object_++;
    for (int window = 0; window < forms_[object].windows; ++window) {
      kernel_.objects.push_back({Window(object, window), access, {width}, forms_[object].texture});
    }
    for (int axis = 0; axis < forms_[object].rank; ++axis) {
      kernel_.parameters.push_back(AddressingOf(object).Size(axis));
    }
    return object;
  }

  // An expression for the bits of element `at`, from the window that holds it.
  std::string ReadAt(int object, int width) const {
    const int64_t size = target_.window_bytes * 8 / width;
    std::string text;
    for (int window = forms_[object].windows - 1; window > 0; --window) {
      absl::SubstituteAndAppend(&text, "at >= $0u ? $1_read$2(at - $0u) : ", window * size,
                                Window(object, window), width);
    }
    return absl::Substitute("($0$1_read$2(at))", text, Prefix(object), width);
  }

  void AddSizeFunction(int object, const std::string& name) {
    const int rank = forms_[object].rank;
    std::string& text = kernel_.functions;
    absl::SubstituteAndAppend(&text, "int $0_size(WEFT_SCOPE, int axis) {\n", Prefix(object));
    for (int axis = 0; axis < rank; ++axis) {
      absl::SubstituteAndAppend(&text, "if (axis == $0 || axis == $1) return to_int($2);\n", axis,
                                axis - rank, AddressingOf(object).Size(axis));
    }
    text += "return 1;\n}\n";
    Define(name + "_size(axis)", Prefix(object) + "_size(WEFT_IN_SCOPE, axis)");
  }

  void AddInput(const ElementKernel::Object& input) {
    const ObjectForm& form = forms_[next_object_];
    const int width = 8 * ElementSize(form.stored);
    const int object = AddObject(Access::kRead, width);
    const std::string prefix = Prefix(object);
    const Addressing addressing = AddressingOf(object);
    std::vector<std::string> names;
    std::string indices;
    std::string clamps;
    for (int axis = 0; axis < form.rank; ++axis) {
      absl::StrAppend(&indices, ", int ", names.emplace_back(absl::StrCat("i", axis)));
      absl::SubstituteAndAppend(&clamps, "uint $0 = min(to_uint(max($1, 0)), $2 - 1u);\n",
                                Addressing::Position(axis), names.back(), addressing.Size(axis));
    }
    const std::string element =
        width == 64 ? ReadAt(object, width) : "make_uint2(" + ReadAt(object, width) + ", 0u)";
    std::string value = input.values == Values::kInteger ? "to_int(bits)" : "as_float(bits)";
    if (const double scale = raster::FullScale(form.stored);
        input.values == Values::kNormalized && scale != 1) {
      value = absl::Substitute("max(as_float(bits) / $0, -1.0f)", Float(scale));
    }
    std::string& text = kernel_.functions;
    text += PlainConversionText(prefix + "_convert", form.stored, TypeOf(input.values));
    absl::SubstituteAndAppend(&text, kRead, prefix, indices, clamps, addressing.Offset(), element,
                              value, TypeName(input.values));
    // An output's name stands for its variable, which can share its own name with this macro.
    const bool is_output =
        std::ranges::count(source_.outputs, input.name, &ElementKernel::Object::name) > 0;
    Define(absl::StrCat(is_output ? Safe(input.name) : input.name, "(", absl::StrJoin(names, ", "),
                        ")"),
           Call(object, names));
    AddSizeFunction(object, input.name);
  }

  void AddOutput(const ElementKernel::Object& output) {
    const ElementType stored = forms_[next_object_].stored;
    const int object = AddObject(Access::kWrite, std::min(32 * ElementSize(stored), 128));
    const std::string prefix = Prefix(object);
    const std::string variable = Safe(output.name);
    std::string start = output.values == Values::kInteger ? "0" : "0.0";
    if (const int input = source_.FindInput(output.name); input >= 0) {
      std::vector<std::string> position = source_.index;
      std::ranges::transform(position, position.begin(), Safe);
      start = Call(input, position);
    } else {
      AddSizeFunction(object, output.name);
    }
    Declare(TypeName(output.values), output.name, start);

    std::string bits = (output.values == Values::kInteger ? "to_uint(" : "as_uint(") + variable;
    if (output.values == Values::kNormalized) bits += " * " + Float(raster::FullScale(stored));
    kernel_.functions += PlainConversionText(prefix + "_convert", TypeOf(output.values), stored);
    results_.push_back(absl::Substitute("weft_results[$0] = $1_convert(make_uint2($2), 0u));",
                                        results_.size(), prefix, bits));
  }

  void AddStore(int object, int output) {
    const int lane_bits = 8 * ElementSize(forms_[object].stored);
    const auto lane = [output](int k) { return absl::StrCat("weft_stored[", 4 * output + k, "]"); };
    const absl::string_view store = lane_bits == 64 ? kStore64 : kStore;
    kernel_.parameters.push_back(Prefix(object) + "_texels");
    absl::SubstituteAndAppend(&kernel_.body, store, Prefix(object), lane(0), lane(1), lane(2),
                              lane(3), lane_bits, 4 * lane_bits,
                              forms_[object].texture ? "weft_texel" : "weft_item");
  }

  const ElementKernel& source_;
  const std::span<const ObjectForm> forms_;
  const ElementTarget target_;
  Kernel kernel_;
  int next_object_ = 0;
  // Pieces of kElement.
  std::string declarations_;
  std::string macros_;
  std::string undefinitions_;
  std::vector<std::string> results_;
};

}  // namespace

Kernel MakeKernel(const ElementKernel& kernel, std::span<const ObjectForm> forms,
                  const ElementTarget& target) {
  return Generator(kernel, forms, target).Run();
}

}  // namespace weft::internal
