// A .jsonl or .csv file, with the rows of one input or of many.

#ifndef WEFT_MEDIA_TABLES_TABLE_WRITER_H_
#define WEFT_MEDIA_TABLES_TABLE_WRITER_H_

#include <memory>
#include <string>

#include "weft/media/io/file.h"
#include "weft/media/io/packet_io.h"
#include "weft/media/io/pending_outputs.h"

namespace weft::internal {

class TableWriter final : public PacketWriter {
 public:
  enum class Kind { kJsonl, kCsv };

  // What the rows of a .csv file are about.
  struct Contents {
    std::string input;  // For the column `file`.
    TypeId type;        // The stream's, if it is known. It gives an empty table its header.
  };

  // `path` may be kStandardStream. A pipe or a recording gets each packet's rows at once.
  static absl::StatusOr<std::unique_ptr<TableWriter>> Open(const std::string& path, Kind kind,
                                                           PendingOutputs& pending,
                                                           const Contents& contents);

  // A writer that keeps the rows of one of many inputs aside, each with that input's name. Any
  // thread may call this at any time.
  absl::StatusOr<std::unique_ptr<TableWriter>> NewPart(std::string input) const;
  // Adds the rows of such a part.
  absl::Status AddPart(TableWriter& part);
  // Whether the packets have given any row.
  bool has_rows() const { return has_rows_; }

 private:
  TableWriter(std::string name, Kind kind, File file, std::string input, bool is_part);

  absl::Status Append(const Packet& packet) override;
  absl::Status Close() override;
  // For .csv. The first call writes the header, and later ones check it.
  absl::Status NeedHeader(const std::string& header);
  absl::Status FlushIfEager();

  const Kind kind_;
  File file_;
  const std::string input_;
  const bool is_part_;
  bool is_eager_ = !file_.Size().ok();
  bool has_rows_ = false;
  std::string header_;
  std::string header_if_empty_ = "file,t\n";
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TABLES_TABLE_WRITER_H_
