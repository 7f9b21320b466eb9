/* The fixed forms of PCI addresses and UUIDs. */
#ifndef GPUTARGET_MODEL_IDENTITY_H
#define GPUTARGET_MODEL_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

enum {
    UUID_BYTES = 16,
    IDENTITY_TEXT_SIZE = 40
};

/* domain << 16 | bus << 8 | device << 3 | function, so that addresses sort in bus order. */
typedef uint64_t PciAddress;

/* Takes 0000:c1:00.0, nvidia-smi's 00000000:C1:00.0 and lspci's c1:00.0. NULL is no address. */
bool pci_address_parse(const char *text, PciAddress *address);
bool pci_address_make(uint32_t domain, uint32_t bus, uint32_t device, uint32_t function,
                      PciAddress *address);
void pci_address_format(PciAddress address, char text[IDENTITY_TEXT_SIZE]);

/* Whether both are addresses and differ at most in the function. */
bool pci_same_slot(const char *a, const char *b);

/* Takes 32 digits with or without hyphens, a GPU- or MIG- prefix, and ROCm's GPU- form. */
bool uuid_parse(const char *text, uint8_t bytes[UUID_BYTES]);
void uuid_format(const uint8_t bytes[UUID_BYTES], char text[IDENTITY_TEXT_SIZE]);

/* Zeros, or the "XX" that ROCm gives every card without a serial number. */
bool uuid_is_placeholder(const uint8_t bytes[UUID_BYTES]);

#endif
