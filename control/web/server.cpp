#include "control/web/server.h"

#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <utility>
// Asio 1.74 needs <utility> first.
#define BOOST_BEAST_USE_STD_STRING_VIEW
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "control/protocol/failure.h"
#include "hw/text/words.h"

namespace tessera::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using HttpRequest = http::request<http::empty_body>;

constexpr std::size_t kMostConnections = 128;
constexpr std::uint32_t kLongestHeader = 32 << 10;  // every server on localhost shares its cookies with us
constexpr std::chrono::seconds kPatience{30};       // for a client to send a request, or to take an answer

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kGuardHeaders{{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
}};

// With any port, since a tunnel may end on another.
bool is_loopback(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && to_integer(host.substr(colon + 1))) host = host.substr(0, colon);
  return same_word(host, "localhost") || host == "127.0.0.1" || host == "[::1]";
}

std::optional<Response> objection_to(const HttpRequest& request) {
  if (request.count(http::field::host) != 1 || !is_loopback(request[http::field::host]))
    return Response{.status = 403, .body = "this page answers only to the hosts localhost and 127.0.0.1\n"};
  if (request.method() != http::verb::get && request.method() != http::verb::head)
    return Response{.status = 405, .body = "this page is read-only\n"};
  return std::nullopt;
}

Response objection_to(ErrorCode problem) {
  if (problem == http::error::header_limit)
    return {.status = 431,
            .body = fmt::format("the request is past the limit of {} KiB\n", kLongestHeader >> 10)};
  return {.status = 400, .body = fmt::format("bad request: {}\n", problem.message())};
}

// One client. It lives as long as something is pending on it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, asio::thread_pool& worker, const Server::Handler& handler)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()), worker_(worker), handler_(handler) {}

  void read() {
    parser_.emplace().header_limit(kLongestHeader);
    await_client();
    http::async_read_header(
        socket_, buffer_, *parser_,
        [self = shared_from_this()](ErrorCode problem, std::size_t) { self->take(problem); });
  }

  // Since when it has waited for its client; the end of time while we work on its request.
  auto idle_since() const { return deadline_.expiry(); }
  void hang_up() {
    ErrorCode ignored;
    socket_.close(ignored);
  }

 private:
  void await_client() {
    deadline_.expires_after(kPatience);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->hang_up();
    });
  }

  void take(ErrorCode problem) {
    if (problem == http::error::end_of_stream || !socket_.is_open()) return;
    if (problem) return write(objection_to(problem), false);
    if (auto objection = objection_to(parser_->get())) return write(*std::move(objection), false);
    if (!parser_->is_done()) return write({.status = 400, .body = "a request may have no body\n"}, false);
    deadline_.expires_at(asio::steady_timer::time_point::max());
    asio::post(worker_, [self = shared_from_this()]() mutable {
      Response response = self->handler_(self->parser_->get().target());
      const auto loop = self->socket_.get_executor();
      asio::post(loop, [self = std::move(self), response = std::move(response)]() mutable {
        self->write(std::move(response), self->parser_->keep_alive());
      });
    });
  }

  void write(Response response, bool keep_alive) {
    answer_ = {};
    answer_.result(response.status);
    answer_.set(http::field::content_type, response.type);
    answer_.set(http::field::allow, "GET, HEAD");
    for (const auto& [name, value] : kGuardHeaders) answer_.set(name, value);
    answer_.keep_alive(keep_alive);
    answer_.content_length(response.body.size());
    if (parser_->get().method() != http::verb::head) answer_.body() = std::move(response.body);
    await_client();
    http::async_write(socket_, answer_, [self = shared_from_this()](ErrorCode problem, std::size_t) {
      if (!problem && self->answer_.keep_alive()) self->read();
    });
  }

  Tcp::socket socket_;
  asio::steady_timer deadline_;
  asio::thread_pool& worker_;
  const Server::Handler& handler_;
  boost::beast::flat_buffer buffer_{2 * kLongestHeader};
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::string_body> answer_;
};

}  // namespace

class Server::Listener {
 public:
  Listener(std::uint16_t port, Handler handler)
      : acceptor(loop, {asio::ip::address_v4::loopback(), port}), handler_(std::move(handler)) {}

  void accept() {
    acceptor.async_accept([this](ErrorCode problem, Tcp::socket socket) {
      if (!problem && make_room()) {
        socket.set_option(Tcp::no_delay(true), problem);
        const auto connection = std::make_shared<Connection>(std::move(socket), worker_, handler_);
        connections_.push_back(connection);
        connection->read();
      }
      accept();
    });
  }

  asio::io_context loop;
  Tcp::acceptor acceptor;

 private:
  // The client that has been silent longest gives way, so idle connections cannot shut others out.
  bool make_room() {
    std::erase_if(connections_, [](const auto& each) { return each.expired(); });
    if (connections_.size() < kMostConnections) return true;
    const auto idlest = std::ranges::min_element(connections_, {},
                                                 [](const auto& each) { return each.lock()->idle_since(); });
    if (idlest->lock()->idle_since() == asio::steady_timer::time_point::max()) return false;
    idlest->lock()->hang_up();
    connections_.erase(idlest);
    return true;
  }

  Handler handler_;
  asio::thread_pool worker_{1};
  std::list<std::weak_ptr<Connection>> connections_;  // they die on the loop's thread only
};

Server::Server(std::uint16_t port, Handler handler) try
    : listener_(std::make_unique<Listener>(port, std::move(handler))) {
} catch (const boost::system::system_error& problem) {
  throw Refusal(kFailed, "cannot listen on 127.0.0.1:{}: {}; choose another with --port", port,
                problem.code().message());
}

Server::~Server() = default;

std::uint16_t Server::port() const { return listener_->acceptor.local_endpoint().port(); }

void Server::run() {
  listener_->accept();
  listener_->loop.run();
}

}  // namespace tessera::web
