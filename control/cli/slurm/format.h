#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::cli::slurm {

struct Field {
  char letter;            // for -o
  std::string_view name;  // for -O
  std::string_view heading;
};

// The layout of a line of squeue or sinfo. A field is cut to its width, as in Slurm; a dot aligns it right.
class Format {
 public:
  // "%.18i %9P %j". Both throw BadInput for a field that is not among `fields`.
  static Format of_letters(std::string_view text, std::span<const Field> fields);
  // "JobID:.18,Partition,Name:30|"
  static Format of_names(std::string_view text, std::span<const Field> fields);

  // The letters of its fields, in order.
  std::string letters() const;

  void add_heading(std::string& text) const;
  void add_line(std::string& text, const std::function<std::string(char letter)>& value_of) const;

 private:
  struct Piece {
    const Field* field = nullptr;  // none for the text before the first
    std::size_t width = 0;
    bool right = false;
    std::string suffix;

    std::string_view read_width(std::string_view text);
    void add(std::string& text, std::string_view value) const;
  };

  std::vector<Piece> pieces_;
};

// Slurm's [days-][hours:]minutes:seconds.
std::string span_text(std::int64_t seconds);

}  // namespace tessera::cli::slurm
