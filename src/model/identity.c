#include "model/identity.h"

#include "base/number.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool pci_address_make(uint32_t domain, uint32_t bus, uint32_t device, uint32_t function,
                      PciAddress *address)
{
    *address = (PciAddress)domain << 16 | bus << 8 | device << 3 | function;
    return bus <= 0xff && device <= 0x1f && function <= 7;
}

static bool take_field(const char **text, char end, uint32_t *field)
{
    return number_take(text, 16, field) && *(*text)++ == end;
}

bool pci_address_parse(const char *text, PciAddress *address)
{
    uint32_t domain = 0;
    uint32_t bus = 0;
    uint32_t device = 0;
    uint32_t function = 0;

    if (!text || (strchr(text, ':') != strrchr(text, ':') && !take_field(&text, ':', &domain)))
        return false;
    return take_field(&text, ':', &bus) && take_field(&text, '.', &device) &&
           take_field(&text, '\0', &function) &&
           pci_address_make(domain, bus, device, function, address);
}

void pci_address_format(PciAddress address, char text[IDENTITY_TEXT_SIZE])
{
    const uint32_t low = address & 0xffff;

    snprintf(text, IDENTITY_TEXT_SIZE, "%04x:%02x:%02x.%u", (uint32_t)(address >> 16), low >> 8,
             low >> 3 & 0x1f, low & 7);
}

bool pci_same_slot(const char *a, const char *b)
{
    PciAddress first = 0;
    PciAddress second = 0;

    return pci_address_parse(a, &first) && pci_address_parse(b, &second) &&
           first >> 3 == second >> 3;
}

bool uuid_parse(const char *text, uint8_t bytes[UUID_BYTES])
{
    if (strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0) {
        text += 4;
        /* HIP's bytes are the very characters that rocminfo prints. */
        if (strspn(text, HEX_DIGITS) == UUID_BYTES && !text[UUID_BYTES]) {
            for (size_t i = 0; i < UUID_BYTES; i++)
                bytes[i] = (uint8_t)(text[i] | 0x20);
            return true;
        }
    }
    for (size_t i = 0; i < UUID_BYTES; i++, text += 2) {
        text += i > 0 && *text == '-';
        if (hex_value(text[0]) < 0 || hex_value(text[1]) < 0)
            return false;
        bytes[i] = (uint8_t)(hex_value(text[0]) * 16 + hex_value(text[1]));
    }
    return *text == '\0';
}

void uuid_format(const uint8_t bytes[UUID_BYTES], char text[IDENTITY_TEXT_SIZE])
{
    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        *text++ = HEX_DIGITS[bytes[i] >> 4];
        *text++ = HEX_DIGITS[bytes[i] & 15];
    }
    *text = '\0';
}

bool uuid_is_placeholder(const uint8_t bytes[UUID_BYTES])
{
    static const uint8_t zeros[UUID_BYTES] = {0};
    static const uint8_t no_serial[UUID_BYTES] = {'X', 'X'};

    return memcmp(bytes, zeros, UUID_BYTES) == 0 || memcmp(bytes, no_serial, UUID_BYTES) == 0;
}
