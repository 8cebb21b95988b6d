// The coprime moduli of emulated double. Most data needs only the first 15.
constant uint moduli[PLANES] = {256, 255, 253, 251, 247, 241, 239, 233,
                                229, 227, 223, 217, 211, 199, 197, 193};

// Byte i is 256^i modulo the modulus.
constant ulong byte_weights[PLANES] = {
    0x0000000000000001, 0x0101010101010101, 0xa3dff3511b090301, 0x403f717b7d190501,
    0x3d90108beb510901, 0x0f01e10f01e10f01, 0x3303c56e85321101, 0xaf26b808333f1701,
    0x3d79e1a1da2a1b01, 0x790c6eb064a01d01, 0x0f29080722c52101, 0x5f089c044e022701,
    0x6460b933b87e2d01, 0x5605232e7b413901, 0xb2be465869843b01, 0x82c0316c706d3f01};

// These numbers have four limbs of 32 bits, the lowest first.
typedef struct {
  uint product[4];          // of the moduli: P
  uint weights[PLANES][4];  // the number below P that is 1 modulo one modulus, and 0 modulo the others
} Basis;

// For 15 moduli, where P is about 2^117.8, and for 16, where it is about 2^125.4.
constant Basis bases[2] = {
    {{0x161a2100, 0x104ccb7d, 0x8aea8303, 0x003711c4},
     {{0xf06cf701, 0xb1537ed8, 0xbe181d25, 0x0030669d},
      {0x875b5700, 0xde97b096, 0x469e1e3a, 0x001d9618},
      {0x506ecb00, 0x43f52b54, 0x935f14fe, 0x002992fa},
      {0x5f7def00, 0xe3fa2ec9, 0x8f02dcf1, 0x0027b61e},
      {0xff564800, 0x09fdecb4, 0x30d56e4a, 0x001ac11e},
      {0xb4ac3100, 0x80994803, 0x38e00b2a, 0x00003a7f},
      {0x607eb400, 0xdda1bcd2, 0x4c048d02, 0x0020421b},
      {0xffe5d000, 0xa083d7fe, 0x6e52b76b, 0x0012e86f},
      {0xec8fcd00, 0x2bc0d643, 0xbf771b20, 0x000fa18c},
      {0xe68e9500, 0xedf7fdd4, 0xa95f88ba, 0x000f4898},
      {0xf39aa100, 0x025a1d49, 0x86f240ff, 0x001775c6},
      {0x770ad000, 0x66bf1d02, 0x6f6112ce, 0x00144d55},
      {0xd8231000, 0xf04bb4f6, 0x3b81c8df, 0x000c8713},
      {0xfaeb8000, 0xf7301bf8, 0x317940f8, 0x00236be9},
      {0x4dc87f00, 0x47345dff, 0xb51fa860, 0x0019702a}}},
    {{0xa9b2e100, 0x49e5694d, 0xbaccc54f, 0x2984652c},
     {{0x02e00f01, 0x38869293, 0xc414656f, 0x055a110a},
      {0x1e9b2000, 0xa14a062a, 0xfb6e9b40, 0x247850d7},
      {0x1789df00, 0xb05acfa5, 0xe2f2d2c3, 0x1fffd89a},
      {0xbbbd6700, 0x87f9916b, 0xacf04661, 0x19f80a3f},
      {0x100dd100, 0xb97d6303, 0x2b052a8b, 0x16b10abb},
      {0x0d14b500, 0xc1cc75f8, 0x648a1736, 0x00dc8191},
      {0x2799c800, 0x4a076123, 0x9b984ac8, 0x1ff687bb},
      {0x7d646f00, 0xc9cfaa52, 0x134a76b4, 0x29292a13},
      {0x151d0600, 0xc340b57b, 0x505de66c, 0x05705dbe},
      {0x0d603f00, 0xadc43fa0, 0x2e79c7ff, 0x16dca3fa},
      {0x74905e00, 0xdb0d2a75, 0x43831857, 0x0654790a},
      {0xbb44ad00, 0x490b99d0, 0x89424a89, 0x0d33892a},
      {0xb8ff4e00, 0xf617dc87, 0x9aee4461, 0x1b2745cf},
      {0xb14f0b00, 0xb41649fb, 0x86dd427c, 0x096367ec},
      {0xd63c3900, 0x0bcd579b, 0xe8e217d6, 0x1a57e7d4},
      {0x03d6f400, 0x62cc34ae, 0xf2435d63, 0x18f40d0e}}},
};

// Under 0.49 P. If neither of two lines has a larger sum of squares, their product is no larger either.
#define MOST_SQUARES(takes_last_modulus) ((takes_last_modulus) ? 0x1.45p124 : 0x1.afp116)
