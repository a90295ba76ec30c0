/* Size, pack, unpack and free two kinds of nested message: address books and telemetry reports. */
#include "../../workload.h"
#include "messages.pb-c.h"

enum { MESSAGES = 200, ROUNDS = 90 };

static char *random_string(size_t size)
{
    char *text = random_text(size);
    text[size] = 0;
    return text;
}

static Person *make_person(void)
{
    Person *person = malloc(sizeof *person);
    person__init(person);
    person->name = random_string(6 + next_random() % 14);
    person->id = (int32_t)(next_random() % 1000000);
    if (next_random() % 4)
        person->email = random_string(12 + next_random() % 16);
    person->has_last_updated = next_random() % 2;
    person->last_updated = 1600000000 + next_random() % 100000000;
    person->n_phones = next_random() % 4;
    person->phones = calloc(4, sizeof *person->phones);
    for (size_t i = 0; i < person->n_phones; i++) {
        Phone *phone = person->phones[i] = malloc(sizeof *phone);
        phone__init(phone);
        phone->number = random_string(11);
        phone->has_type = next_random() % 3 != 0;
        phone->type = next_random() % 3;
    }
    return person;
}

static Sample *make_sample(void)
{
    Sample *sample = malloc(sizeof *sample);
    sample__init(sample);
    sample->time = 1600000000000u + next_random();
    sample->sensor = next_random() % 300;
    sample->has_temperature = 1;
    sample->temperature = (int32_t)(next_random() % 800) - 300;
    sample->has_battery = next_random() % 8 == 0;
    sample->battery = next_random() % 100;
    sample->has_moving = 1;
    sample->moving = next_random() % 2;
    if (next_random() % 4) {
        sample->position = malloc(sizeof *sample->position);
        position__init(sample->position);
        sample->position->latitude = next_random() / 3e7;
        sample->position->longitude = next_random() / 2e7;
        sample->position->has_altitude = 1;
        sample->position->altitude = (float)(next_random() % 3000);
    }
    sample->n_acceleration = 3;
    sample->acceleration = calloc(3, sizeof *sample->acceleration);
    for (int i = 0; i < 3; i++)
        sample->acceleration[i] = (int32_t)(next_random() % 2000) - 1000;
    return sample;
}

static uint64_t send_book(uint64_t sum, const AddressBook *book)
{
    size_t size = address_book__get_packed_size(book);
    uint8_t *wire = malloc(size);
    address_book__pack(book, wire);
    AddressBook *copy = address_book__unpack(NULL, size, wire);
    if (!copy)
        exit(1);
    for (size_t i = 0; i < copy->n_people; i++)
        sum += (uint64_t)copy->people[i]->id + copy->people[i]->n_phones +
               (uint8_t)copy->people[i]->name[0];
    address_book__free_unpacked(copy, NULL);
    sum = checksum(sum, wire, size);
    free(wire);
    return sum;
}

static uint64_t send_report(uint64_t sum, const Report *report)
{
    size_t size = report__get_packed_size(report);
    uint8_t *wire = malloc(size);
    report__pack(report, wire);
    Report *copy = report__unpack(NULL, size, wire);
    if (!copy)
        exit(1);
    for (size_t i = 0; i < copy->n_samples; i++)
        sum += copy->samples[i]->time + (uint64_t)copy->samples[i]->acceleration[2];
    report__free_unpacked(copy, NULL);
    sum = checksum(sum, wire, size);
    free(wire);
    return sum;
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    AddressBook *books = calloc(MESSAGES, sizeof *books);
    Report *reports = calloc(MESSAGES, sizeof *reports);
    for (int m = 0; m < MESSAGES; m++) {
        address_book__init(&books[m]);
        books[m].n_people = 1 + next_random() % 20;
        books[m].people = calloc(books[m].n_people, sizeof *books[m].people);
        for (size_t i = 0; i < books[m].n_people; i++)
            books[m].people[i] = make_person();
        report__init(&reports[m]);
        reports[m].device = random_string(16);
        reports[m].sequence = next_random();
        reports[m].n_samples = 1 + next_random() % 30;
        reports[m].samples = calloc(reports[m].n_samples, sizeof *reports[m].samples);
        for (size_t i = 0; i < reports[m].n_samples; i++)
            reports[m].samples[i] = make_sample();
    }
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (int m = 0; m < MESSAGES; m++)
            sum = send_report(send_book(sum, &books[m]), &reports[m]);
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
