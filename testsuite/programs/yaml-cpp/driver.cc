// Loads a list of services, reads their settings, and writes the document out again.
#include "../../workload.h"
#include "yaml-cpp/yaml.h"

static std::string random_services(int count)
{
    const std::string text = random_text(4096);
    auto word = [&](size_t length) {
        return "w" + text.substr(next_random() % 4000, length) + "z";
    };
    std::string document = "# services\n";
    for (int i = 0; i < count; i++) {
        document += "- id: " + std::to_string(i) + "\n  name: " + word(12) + "\n";
        document += "  note: \"" + word(40) + "\"\n";
        document += "  ports: [" + std::to_string(next_random() % 9000) + ", 443]\n";
        document += "  limits:\n    memory: " + std::to_string(next_random() % 4096) + "\n";
        document += next_random() % 2 ? "    shared: true\n" : "    shared: false # for now\n";
        if (next_random() % 4 == 0)
            document += "  script: |\n    " + word(30) + "\n    " + word(20) + "\n";
    }
    return document;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = 0;
    for (int pass = 0; pass < 8; pass++) {
        const YAML::Node services = YAML::Load(random_services(400));
        for (const YAML::Node &service : services) {
            sum += service["name"].as<std::string>().size() + service["ports"][0].as<int>();
            if (service["limits"]["shared"].as<bool>())
                sum += service["limits"]["memory"].as<int>();
        }
        const std::string written = YAML::Dump(services);
        sum = checksum(sum, written.data(), written.size());
    }
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
