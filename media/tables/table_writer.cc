#include "weft/media/tables/table_writer.h"

#include <utility>

#include "weft/media/io/names.h"
#include "weft/media/tables/csv.h"
#include "weft/media/tables/jsonl.h"

namespace weft::internal {
namespace {

absl::StatusOr<File> CreateTableFile(const std::string& path, PendingOutputs& pending) {
  if (path == kStandardStream) return File::StandardOutput();
  WEFT_ASSIGN_OR_RETURN(const std::string staged, pending.Stage(path));
  return File::Create(staged);
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableWriter>> TableWriter::Open(const std::string& path, Kind kind,
                                                               PendingOutputs& pending,
                                                               const Contents& contents) {
  WEFT_ASSIGN_OR_RETURN(File file, CreateTableFile(path, pending));
  std::unique_ptr<TableWriter> table(
      new TableWriter(path, kind, std::move(file), contents.input, /*is_part=*/false));
  table->is_eager_ |= pending.is_recording();
  if (kind == Kind::kCsv && contents.type != TypeId()) {
    WEFT_ASSIGN_OR_RETURN(table->header_if_empty_, CsvHeaderFor(contents.type));
  }
  return table;
}

TableWriter::TableWriter(std::string name, Kind kind, File file, std::string input, bool is_part)
    : PacketWriter(std::move(name)),
      kind_(kind),
      file_(std::move(file)),
      input_(std::move(input)),
      is_part_(is_part) {}

absl::StatusOr<std::unique_ptr<TableWriter>> TableWriter::NewPart(std::string input) const {
  WEFT_ASSIGN_OR_RETURN(File file, File::Temporary());
  return std::unique_ptr<TableWriter>(
      new TableWriter(name(), kind_, std::move(file), std::move(input), /*is_part=*/true));
}

absl::Status TableWriter::AddPart(TableWriter& part) {
  if (!part.header_.empty()) WEFT_RETURN_IF_ERROR(NeedHeader(part.header_)) << name();
  WEFT_RETURN_IF_ERROR(file_.WriteAllOf(part.file_)) << name();
  WEFT_RETURN_IF_ERROR(FlushIfEager()) << name();
  return absl::OkStatus();
}

absl::Status TableWriter::Append(const Packet& packet) {
  std::string rows;
  if (kind_ == Kind::kCsv) {
    WEFT_ASSIGN_OR_RETURN(const std::string header, CsvHeaderFor(packet.GetTypeId()));
    WEFT_RETURN_IF_ERROR(NeedHeader(header));
    WEFT_ASSIGN_OR_RETURN(rows, CsvRowsOf(packet, input_));
  } else {
    WEFT_ASSIGN_OR_RETURN(rows, JsonLineOf(packet, is_part_ ? &input_ : nullptr));
  }
  has_rows_ |= !rows.empty();
  WEFT_RETURN_IF_ERROR(file_.Write(rows));
  return FlushIfEager();
}

absl::Status TableWriter::Close() {
  if (is_part_) return file_.Flush();
  if (kind_ == Kind::kCsv && header_.empty()) WEFT_RETURN_IF_ERROR(NeedHeader(header_if_empty_));
  return file_.Close();
}

absl::Status TableWriter::NeedHeader(const std::string& header) {
  if (header == header_) return absl::OkStatus();
  if (!header_.empty()) return InvalidArgument() << "its packets need different columns";
  header_ = header;
  return is_part_ ? absl::OkStatus() : file_.Write(header);
}

absl::Status TableWriter::FlushIfEager() { return is_eager_ ? file_.Flush() : absl::OkStatus(); }

}  // namespace weft::internal
