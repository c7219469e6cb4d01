#include <gmock/gmock.h>

#include "hw/text/reading.h"
#include "hw/text/source.h"
#include "hw/text/words.h"
#include "hw/text/yaml.h"

namespace tessera {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto refuses(const char* message) { return ThrowsMessage<BadInput>(HasSubstr(message)); }

TEST(Source, ReadsTheSameHoweverItWasSaved) {
  Source source{"f", "\xEF\xBB\xBFone\r\ntwo\rthree\n"};
  tidy(source);
  EXPECT_EQ(source.text, "one\ntwo\nthree\n");
  Source wide{"f", std::string("a\0", 2)};
  EXPECT_THAT([&] { tidy(wide); }, refuses("UTF-16"));
  Source zipped{"log.gz", "\x1F\x8B"};
  EXPECT_THAT([&] { tidy(zipped); }, refuses("gunzip"));
}

TEST(Words, QuotingRoundTrips) {
  EXPECT_THAT(shell_words(R"(a "b c" d\ e '' "\"")"), ElementsAre("a", "b c", "d e", "", "\""));
  for (const char* word : {"", "plain", "it's", "$(rm x); \\ \"q\""}) {
    EXPECT_THAT(shell_words(shell_quoted(word)), ElementsAre(word));
  }
  EXPECT_THAT([] { shell_words("'open"); }, refuses("not closed"));
}

TEST(Words, ControlsAreNotPrinted) { EXPECT_EQ(printable("a\x1b[2J\xC2\x9Bé"), "a?[2J??é"); }

TEST(Words, AnExcerptEndsBetweenCharacters) {
  EXPECT_EQ(excerpt("aéb", 2), "a...");
  EXPECT_EQ(excerpt("aéb", 3), "aé...");
  EXPECT_EQ(excerpt("aé\x1b", 4), "aé?");
}

TEST(Words, Plurals) {
  EXPECT_EQ(counted(1, "switch"), "1 switch");
  EXPECT_EQ(counted(2, "switch") + counted(0, "torus") + counted(3, "node"), "2 switches0 toruses3 nodes");
}

TEST(Yaml, NamesTheLineOfAWrongValue) {
  const Yaml file = Yaml::parse({"f.yaml", "a: 1\nB:\n  c: x\n"});
  EXPECT_EQ(file["a"].integer(), 1);
  EXPECT_THAT([&] { file["b"]["c"].integer(); }, refuses("f.yaml:3: c must be a whole number"));
  EXPECT_THAT([&] { file.allow({"a"}); }, refuses("f.yaml:2: unknown key 'B'"));
  EXPECT_THAT([] { Yaml::parse({"f.yaml", "a: 1\na: 2\n"}); }, refuses("f.yaml:2: 'a' is given twice"));
}

TEST(Yaml, RefusesAliasesThatExplodeOrLoop) {
  std::string text = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT([&] { Yaml::parse({"f", text}); }, refuses("expands past the limit"));
  EXPECT_THAT([] { Yaml::parse({"f", "&a [*a]"}); }, refuses("inside its own anchor"));
}

}  // namespace
}  // namespace tessera
