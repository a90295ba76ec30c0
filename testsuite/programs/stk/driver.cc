// Six voices through a Voicer, as in STK's threebees tutorial, then two IIR filters, an FIR and a
// reverb.
#include "../../workload.h"
#include "Bowed.h"
#include "Clarinet.h"
#include "Fir.h"
#include "Iir.h"
#include "JCRev.h"
#include "Plucked.h"
#include "Voicer.h"

using namespace stk;

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    Stk::setSampleRate(44100.0);
    Instrmnt *instruments[] = {new Clarinet(50), new Clarinet(50), new Bowed(50),
                               new Bowed(50),    new Plucked(50),  new Plucked(50)};
    Voicer voicer;
    for (Instrmnt *instrument : instruments)
        voicer.addInstrument(instrument);
    srand(next_random()); // Each Noise has seeded rand() from the clock.

    // Butterworth filters of order 2 and 4, and a Hann window of 24 taps.
    std::vector<StkFloat> high_b = {0.99598, -1.99196, 0.99598}, high_a = {1, -1.99194, 0.99197};
    std::vector<StkFloat> low_b = {0.04658, 0.18633, 0.27950, 0.18633, 0.04658};
    std::vector<StkFloat> low_a = {1, -0.78210, 0.67998, -0.18268, 0.03012};
    std::vector<StkFloat> taps(24);
    for (size_t i = 0; i < taps.size(); i++)
        taps[i] = (1 - cos(TWO_PI * (i + 1) / 25)) / 25;
    Iir highpass(high_b, high_a), lowpass(low_b, low_a);
    Fir smooth(taps);
    JCRev reverb(1.5);
    reverb.setEffectMix(0.25);

    StkFrames block(256, 1);
    uint64_t sum = 0;
    for (int i = 0; i < 6000; i++) {
        if (i % 40 == 0) {
            StkFloat note = 48 + next_random() % 30;
            voicer.noteOn(note, 60 + next_random() % 60);
        }
        voicer.tick(block);
        highpass.tick(block);
        lowpass.tick(block);
        smooth.tick(block);
        for (unsigned j = 0; j < block.frames(); j++)
            sum = sum * 31 + static_cast<int>(reverb.tick(block[j]) * 4096);
    }
    for (Instrmnt *instrument : instruments)
        delete instrument;
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
