// Finish times of flows on a torus under plain max-min fairness, by SimGrid.
//
//   flows DIMS BYTES_PER_S FILE
//
// FILE has "source destination bytes start_s" on each line, in SimGrid's node numbers. SimGrid weights a
// flow by its route's latency, so the links have none here and each start already includes it.
#include <simgrid/s4u.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace s4u = simgrid::s4u;

struct Flow {
  unsigned long source, destination, bytes;
  double start, finish;
};

int main(int argc, char** argv)
{
  s4u::Engine engine(&argc, argv);
  std::vector<unsigned long> dims;
  std::stringstream sides(argv[1]);
  for (std::string side; std::getline(sides, side, ',');)
    dims.push_back(std::stoul(side));

  std::vector<s4u::Host*> hosts;
  auto add_host = [&hosts](s4u::NetZone* zone, const std::vector<unsigned long>&, unsigned long id) {
    hosts.push_back(zone->create_host("n" + std::to_string(id), 1e9)->seal());
    return std::make_pair(hosts.back()->get_netpoint(), static_cast<simgrid::kernel::routing::NetPoint*>(nullptr));
  };
  s4u::create_torus_zone("torus", nullptr, dims, s4u::ClusterCallbacks(add_host), std::stod(argv[2]), 0,
                         s4u::Link::SharingPolicy::SPLITDUPLEX)
      ->seal();

  std::vector<Flow> flows;
  std::ifstream file(argv[3]);
  for (Flow f{}; file >> f.source >> f.destination >> f.bytes >> f.start;)
    flows.push_back(f);
  for (auto& f : flows)
    s4u::Actor::create("flow", hosts[f.source], [&f, &hosts] {
      s4u::this_actor::sleep_until(f.start);
      s4u::Comm::sendto(hosts[f.source], hosts[f.destination], f.bytes);
      f.finish = s4u::Engine::get_clock();
    });
  engine.run();

  for (const auto& f : flows)
    std::printf("%.15g\n", f.finish);
  std::fflush(stdout);
  std::_Exit(0); // taking the platform apart is not counted against SimGrid
}
