// The names that a command line may give in place of a file's.

#ifndef WEFT_MEDIA_IO_NAMES_H_
#define WEFT_MEDIA_IO_NAMES_H_

#include <span>
#include <string>
#include <string_view>

namespace weft::internal {

// Standard input, or standard output.
inline constexpr char kStandardStream[] = "-";
inline constexpr char kStandardInputFile[] = "/dev/stdin";

// Whether it is kStandardStream, or a name of the file that standard output goes to.
bool IsStandardOutput(const std::string& path);
// Whether it is a Video4Linux device, or the usual name of one.
bool IsCamera(const std::string& name);
// Whether it starts with a scheme, even one that Weft does not read.
bool IsUrl(std::string_view name);

// The name to use in messages. kStandardInputFile becomes "standard input". A URL keeps only its
// scheme, host and port, since cameras take their passwords in any other part.
std::string ShownName(const std::string& name);

// `message`, with the ShownName in place of any URL among a program's arguments.
std::string WithoutPasswords(std::string_view message, std::span<char* const> arguments);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_NAMES_H_
