#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "hw/text/duration.h"
#include "tests/partition/engine/common.h"

namespace tessera::partition {
namespace {

using Pair = std::pair<const char*, const char*>;

constexpr Pair kSpellings[] = {
    {"-N2", "-N 2"},
    {"--nodes 1k-2K:512,7", "-N 1024-2048:512,7"},
    {"--nodes=4-4", "-N 4"},
    {"--bg-size 4k", "--bg-size=4096"},
    {"--bg-shape 1X2x2x1 --bg-rotate FALSE", "--bg-shape=1x2x2x1 --bg-rotate=false"},
    {"--bg-connectivity 'torus  MESH, torus either'", "--bg-connectivity=Torus,Mesh,Torus,Either"},
    {"--bg-connectivity Torus,torus,TORUS,Torus", "--bg-connectivity=Torus"},
    {"--corner r11-m1 --bg-pattern t,m101,t1100,t", "--corner=R11-M1 --bg-pattern=T,M101,T1100,T"},
    {"-x 'n[1-2] n7' -wn3 -pgpu", "-p gpu -w n3 -x 'n[1-2] n7'"},
    {"--ntasks-per-node 2 -c4 -n 8", "-n 8 -c 4 --ntasks-per-node=2"},
    {"--spread-segments --segment 4 --consolidate-segments",
     "--segment=4 --consolidate-segments --spread-segments"},
    {"--exclusive=TOPO --exclusive", "--exclusive --exclusive=topo"},
    {"--switches 2@1:30", "--switches=2@00:01:30"},
    {"--switches=1@infinite", "--switches=1@unlimited"},
    {"-L power:10,sharp", "--resources=power:10,sharp"},
    {"--method Hilbert", "--method=baseline"},
    {"-N1 --segment=0 -N3", "-N 3"},
};

TEST(Request, HasOneTextForAllSpellings) {
  for (const auto& [typed, text] : kSpellings) EXPECT_EQ(Request::parse(typed).text(), text);
}

TEST(Request, SurvivesItsTextAndOverlaysAsLaterOptionsDo) {
  EXPECT_TRUE(rc::check([] {
    const auto some_options = [] {
      std::string options;
      for (const auto& [typed, text] : kSpellings)
        options += *rc::gen::inRange(0, 4) == 0 ? text + std::string(" ") : "";
      return options;
    };
    const std::string first = some_options();
    const std::string second = some_options();
    Request request = Request::parse(first);
    RC_ASSERT(Request::parse(request.text()) == request);
    request.overlay(Request::parse(second));
    RC_ASSERT(request == Request::parse(first + second));
  }));
}

TEST(Request, NamesWhatIsWrong) {
  for (const auto& [typed, cause] :
       std::initializer_list<Pair>{{"-N0", "from 1"},
                                   {"-N 4-2", "below its start"},
                                   {"-N 1-", "whole number"},
                                   {"-N 4:2", "1-15:4"},
                                   {"-N 99999999999999999999", "whole number"},
                                   {"-N 2000m", "whole number"},
                                   {"-N", "needs a value"},
                                   {"--bg-shape 2x2x2x2x2", "midplanes"},
                                   {"--bg-connectivity Torus,Mesh", "four"},
                                   {"--exclusive=rack", "topo"},
                                   {"--switches=1@1h", "D-H:M:S"},
                                   {"--method fast", "baseline"},
                                   {"--size 4", "--size is not"},
                                   {"-N2 stray", "'stray'"},
                                   {"-w 'n1", "quote"},
                                   {"--bg-size 512 --bg-shape 1x1x1x1", "exclude each other"}}) {
    EXPECT_MENTIONS(complaint([text = typed] { Request::parse(text).validate(); }), cause);
  }
}

TEST(Duration, ReadsSlurmsForms) {
  EXPECT_EQ(parse_slurm_time("90"), 90 * 60);
  EXPECT_EQ(parse_slurm_time("1:30"), 2 * 60);
  EXPECT_EQ(parse_slurm_time("1:99:99"), 161 * 60);
  EXPECT_EQ(parse_slurm_time("2-3"), 51 * 3600);
  EXPECT_EQ(parse_slurm_time(" 2-3:04 "), 51 * 3600 + 4 * 60);
  for (const char* none : {"0", "-1", "Infinite", "UNLIMITED"})
    EXPECT_EQ(parse_slurm_time(none), std::nullopt);
  for (const char* bad : {"", "1h", "1.5", "1:2:3:4", "1-", "-5", "1:2-3", "1::2", "99999999999999999999"}) {
    EXPECT_THROW(parse_slurm_time(bad), BadInput) << bad;
  }
}

TEST(Duration, ReadsLoadLevelersForms) {
  EXPECT_EQ(parse_wall_clock("30"), 30);
  EXPECT_EQ(parse_wall_clock("30:00"), 1800);
  EXPECT_EQ(parse_wall_clock("48:00:00, 47:00:00"), 48 * 3600);
  EXPECT_EQ(parse_wall_clock("1:00.75"), 61);
  EXPECT_EQ(parse_wall_clock("Unlimited"), std::nullopt);
  for (const char* bad : {"", "0", "1-00:00", "1:2:3:4", "10,soon", "1."}) {
    EXPECT_THROW(parse_wall_clock(bad), BadInput) << bad;
  }
}

TEST(Duration, TextReadsBack) {
  EXPECT_EQ(duration_text(90061), "1-01:01:01");
  for (const std::int64_t seconds : {0, 59, 3600, 86399, 86400, 1'000'000'000}) {
    EXPECT_EQ(parse_slurm_seconds(duration_text(seconds)), seconds);
  }
}

}  // namespace
}  // namespace tessera::partition
