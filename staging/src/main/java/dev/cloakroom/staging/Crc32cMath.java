package dev.cloakroom.staging;

/** Arithmetic on CRC32C values. Each is a polynomial over GF(2), with the coefficient of x^0 in its highest bit. */
final class Crc32cMath {
    static final int CASTAGNOLI = 0x82F63B78;

    private static final int X_TO_THE_8 = 1 << (31 - 8);

    private Crc32cMath() {}

    /** Returns the CRC32C of two byte sequences together. Each byte of the second multiplies the first one's value by x^8. */
    static int concatenate(int first, int second, long secondLength) {
        int shifted = first;
        int power = X_TO_THE_8;
        for (long exponent = secondLength; exponent > 0; exponent >>= 1) {
            if ((exponent & 1) != 0) {
                shifted = multiply(shifted, power);
            }
            power = multiply(power, power);
        }
        return shifted ^ second;
    }

    private static int multiply(int left, int right) {
        int product = 0;
        int term = right;
        for (int coefficients = left; coefficients != 0; coefficients <<= 1) {
            product ^= coefficients < 0 ? term : 0;
            term = (term >>> 1) ^ ((term & 1) != 0 ? CASTAGNOLI : 0);
        }
        return product;
    }
}
