// Accessibility, CoreGraphics, Carbon and the run loop, with the prototypes of Apple's headers.
#include <malloc.h>
#include "objects.h"

#define STRINGS(X) X(kCFRunLoopDefaultMode) X(kAXTrustedCheckOptionPrompt) X(kCGColorSpaceSRGB) X(kCGWindowNumber) \
  X(kCGWindowOwnerPID) X(kCGWindowLayer) X(kCGWindowBounds) X(kCGWindowAlpha) X(kCGWindowName) X(kCGWindowIsOnscreen) \
  X(kTISPropertyUnicodeKeyLayoutData) X(kTISPropertyInputSourceType) X(kTISTypeKeyboardLayout)
#define DECLARE(name) Ref name;
#define DEFINE(name) name = forever(string(#name));
STRINGS(DECLARE)
Ref NSPasteboardTypeString;
__attribute__((constructor)) static void define_strings(void) {
  STRINGS(DEFINE)
  NSPasteboardTypeString = forever(string("public.utf8-plain-text"));
}

/** Unpacks an answer that is a list of numbers. */
static void unpack(Ref answer, double *to) {
  for (long i = 0; i < answer->length; i++) to[i] = number_of(answer->items[i]);
  CFRelease(answer);
}
/** Unpacks an error code and a value that the caller is to own. */
static int32_t outcome(Ref answer, Ref *value) {
  int32_t error = number_of(answer->items[0]);
  if (!error && value) *value = CFRetain(answer->items[1]);
  return CFRelease(answer), error;
}
#define INTO(slot, answer) ({ Ref value; int32_t error = outcome(answer, &value); if (!error) *slot = ask_number(value); error; })
#define E(element) as(ELEMENT, element)
#define S(text) as(STRING, text)
#define H(handle) as(HANDLE, handle)
#define QUESTION(name) bool name(void) { return ASK_NUMBER(""); }
#define MAKER(name) Ref name(void) { return ASK(""); }

QUESTION(AXIsProcessTrusted) QUESTION(IsSecureEventInputEnabled)
QUESTION(CGPreflightScreenCaptureAccess) QUESTION(CGPreflightPostEventAccess) QUESTION(CGPreflightListenEventAccess)
QUESTION(CGRequestScreenCaptureAccess) QUESTION(CGRequestPostEventAccess) QUESTION(CGRequestListenEventAccess)
bool AXIsProcessTrustedWithOptions(Ref options) { return ASK_NUMBER("o", as(DICTIONARY, options)); }
MAKER(CGSessionCopyCurrentDictionary)

// An element is a pid and a number. An app's own has the number 0.
Ref AXUIElementCreateApplication(int32_t pid) {
  Ref element = make(ELEMENT);
  return element->numbers[0] = pid, element;
}
Ref AXUIElementCreateSystemWide(void) { return AXUIElementCreateApplication(0); }
Ref _AXUIElementCreateWithRemoteToken(Ref token) {
  int32_t *words = as(DATA, token)->bytes;
  if (token->length != 20 || words[2] != 0x636f636f) return NULL;
  Ref element = AXUIElementCreateApplication(words[0]);
  return element->numbers[1] = words[3], element;
}
int32_t AXUIElementGetPid(Ref element, int32_t *pid) { return *pid = E(element)->numbers[0], 0; }
int32_t AXUIElementSetMessagingTimeout(Ref element, float seconds) { return ASK_NUMBER("od", E(element), N(seconds)); }
int32_t AXUIElementCopyAttributeValue(Ref element, Ref name, Ref *value) { return outcome(ASK("oo", E(element), S(name)), value); }
int32_t AXUIElementCopyMultipleAttributeValues(Ref element, Ref names, uint32_t options, Ref *values) {
  return outcome(ASK("ood", E(element), as(ARRAY, names), N(options)), values);
}
int32_t AXUIElementCopyAttributeValues(Ref element, Ref name, long index, long most, Ref *values) {
  return outcome(ASK("oodd", E(element), S(name), N(index), N(most)), values);
}
int32_t AXUIElementCopyParameterizedAttributeValue(Ref element, Ref name, Ref parameter, Ref *value) {
  return outcome(ASK("ooo", E(element), S(name), parameter), value);
}
int32_t AXUIElementGetAttributeValueCount(Ref element, Ref name, long *count) { return INTO(count, ASK("oo", E(element), S(name))); }
int32_t AXUIElementIsAttributeSettable(Ref element, Ref name, unsigned char *can) { return INTO(can, ASK("oo", E(element), S(name))); }
int32_t _AXUIElementGetWindow(Ref element, uint32_t *window) { return INTO(window, ASK("o", E(element))); }
int32_t AXUIElementSetAttributeValue(Ref element, Ref name, Ref value) { return outcome(ASK("ooo", E(element), S(name), value), NULL); }
int32_t AXUIElementCopyActionNames(Ref element, Ref *names) { return outcome(ASK("o", E(element)), names); }
int32_t AXUIElementPerformAction(Ref element, Ref action) { return outcome(ASK("oo", E(element), S(action)), NULL); }
int32_t AXUIElementCopyElementAtPosition(Ref app, float x, float y, Ref *found) { return outcome(ASK("odd", E(app), N(x), N(y)), found); }

Ref AXValueCreate(uint32_t type, const void *pair) {
  Ref value = make(AXVALUE);
  value->numbers[0] = type;
  for (int i = 0; i < 2; i++) value->numbers[i + 1] = type == 4 ? ((const long *)pair)[i] : ((const double *)pair)[i];
  return value;
}
uint32_t AXValueGetType(Ref value) { return as(AXVALUE, value)->numbers[0]; }
unsigned char AXValueGetValue(Ref value, uint32_t type, void *to) {
  return type == AXValueGetType(value) && memcpy(to, value->numbers + 1, 2 * sizeof(double));
}

// Observers and taps, by the number that the desktop gave them. The table does not keep them alive.
static struct { Ref owner; void *callback; } listeners[4096];
static Ref listen(Ref owner, void *callback) {
  if (owner) listeners[(int)owner->numbers[1]].owner = owner, listeners[(int)owner->numbers[1]].callback = callback;
  return owner;
}
int32_t AXObserverCreate(int32_t pid, void *callback, Ref *observer) { return *observer = listen(ASK("d", N(pid)), callback), 0; }
int32_t AXObserverAddNotification(Ref observer, Ref element, Ref name, void *context) {
  return outcome(ASK("ooo", H(observer), E(element), S(name)), NULL);
}
Ref AXObserverGetRunLoopSource(Ref observer) { return H(observer); }
Ref CGEventTapCreate(uint32_t tap, uint32_t place, uint32_t options, uint64_t mask, void *callback, void *context) {
  return listen(ASK("dddd", N(tap), N(place), N(options), N(mask)), callback);
}
void CGEventTapEnable(Ref tap, bool enabled) { TELL("od", H(tap), N(enabled)); }
void CFMachPortInvalidate(Ref tap) { TELL("o", H(tap)); }
Ref CFMachPortCreateRunLoopSource(Ref allocator, Ref port, long order) { return CFRetain(H(port)); }
Ref CFRunLoopGetCurrent(void) { return kCFRunLoopDefaultMode; }
void CFRunLoopAddSource(Ref loop, Ref source, Ref mode) { TELL("oo", CFRetain(H(source)), S(mode)); }
void CFRunLoopRemoveSource(Ref loop, Ref source, Ref mode) { TELL("o", H(source)), CFRelease(source); }

// A job is the listener's number, an event type (0 for a notification), and two values. Listener 0 is the pasteboard.
int32_t CFRunLoopRunInMode(Ref mode, double seconds, unsigned char return_after_source) {
  Ref job = ASK("od", S(mode), seconds);
  if (!job) return 3;
  int listener = number_of(job->items[0]);
  uint32_t type = number_of(job->items[1]);
  void *callback = listeners[listener].callback;
  Ref first = job->items[2], second = job->items[3], passed = NULL;
  if (!listener) call_added_method(job->items[4], first, second);
  else if (type) passed = ((Ref(*)(void *, uint32_t, Ref, void *))callback)(job, type, first, NULL);
  else ((void (*)(Ref, Ref, Ref, void *))callback)(H(listeners[listener].owner), first, second, NULL);
  ask("jobDone", "o", passed);
  return CFRelease(job), 4;
}

int16_t GetFrontProcess(uint32_t serial[2]) { return serial[1] = ASK_NUMBER(""), serial[1] ? 0 : -600; }
int32_t GetProcessPID(const uint32_t serial[2], int32_t *pid) { return *pid = serial[1], 0; }
int32_t responsibility_get_pid_responsible_for_pid(int32_t pid) { return ASK_NUMBER("d", N(pid)); }
int proc_pidpath(int pid, void *to, uint32_t size) {
  Ref path = ASK("d", N(pid));
  int length = path ? path->length : 0;
  if (path) memcpy(to, path->bytes, length), CFRelease(path);
  return length;
}

uint32_t CGMainDisplayID(void) { return ASK_NUMBER(""); }
int32_t CGGetActiveDisplayList(uint32_t most, uint32_t *displays, uint32_t *count) {
  Ref ids = ASK("");
  for (*count = 0; *count < ids->length && *count < most; ++*count) displays[*count] = number_of(ids->items[*count]);
  return CFRelease(ids), 0;
}
CGRect CGDisplayBounds(uint32_t display) {
  CGRect bounds;
  return unpack(ASK("d", N(display)), (double *)&bounds), bounds;
}
Ref CGDisplayCopyDisplayMode(uint32_t display) { return ASK("d", N(display)); }
size_t CGDisplayModeGetWidth(Ref mode) { return ASK_NUMBER("o", H(mode)); }
size_t CGDisplayModeGetPixelWidth(Ref mode) { return ASK_NUMBER("o", H(mode)); }
Ref CGWindowListCopyWindowInfo(uint32_t option, uint32_t window) { return ASK("dd", N(option), N(window)); }
bool CGRectMakeWithDictionaryRepresentation(Ref dictionary, CGRect *rect) {
  for (int i = 0; i < 4; i++) ((double *)rect)[i] = number_of(as(DICTIONARY, dictionary)->items[2 * i + 1]);
  return true;
}
int SLSMainConnectionID(void) { return 77; }
Ref SLSCopyManagedDisplaySpaces(int connection) { return ASK(""); }
Ref SLSCopySpacesForWindows(int connection, int mask, Ref windows) { return ASK("o", as(ARRAY, windows)); }

Ref CGEventSourceCreate(int32_t state) { return ASK("d", N(state)); }
void CGEventSourceSetUserData(Ref source, int64_t data) { TELL("od", H(source), N(data)); }
void CGEventSourceSetLocalEventsSuppressionInterval(Ref source, double seconds) { TELL("od", H(source), seconds); }
double CGEventSourceSecondsSinceLastEventType(int32_t state, uint32_t type) { return ASK_NUMBER("d", N(type)); }
Ref CGEventCreate(Ref source) { return ASK(""); }
Ref CGEventCreateMouseEvent(Ref source, uint32_t type, CGPoint at, uint32_t button) { return ASK("odddd", H(source), N(type), at.x, at.y, N(button)); }
Ref CGEventCreateKeyboardEvent(Ref source, uint16_t code, bool down) { return ASK("odd", H(source), N(code), N(down)); }
Ref CGEventCreateScrollWheelEvent2(Ref source, uint32_t units, uint32_t count, int32_t first, int32_t second, int32_t third) {
  return ASK("odd", H(source), N(first), N(count > 1 ? second : 0));
}
CGPoint CGEventGetLocation(Ref event) {
  CGPoint at;
  return unpack(ASK("o", H(event)), (double *)&at), at;
}
void CGEventSetLocation(Ref event, CGPoint at) { TELL("odd", H(event), at.x, at.y); }
void CGEventSetWindowLocation(Ref event, CGPoint at) { TELL("odd", H(event), at.x, at.y); }
uint64_t CGEventGetFlags(Ref event) { return ASK_NUMBER("o", H(event)); }
void CGEventSetFlags(Ref event, uint64_t flags) { TELL("od", H(event), N(flags)); }
int64_t CGEventGetIntegerValueField(Ref event, uint32_t field) { return ASK_NUMBER("od", H(event), N(field)); }
void CGEventSetIntegerValueField(Ref event, uint32_t field, int64_t value) { TELL("odd", H(event), N(field), N(value)); }
void CGEventKeyboardSetUnicodeString(Ref event, unsigned long count, const uint16_t *units) { TELL("on", H(event), blob(STRING, units, count * 2)); }
static void copy_units(Ref text, unsigned long most, unsigned long *count, uint16_t *to) {
  *count = text->length / 2 < most ? text->length / 2 : most;
  memcpy(to, text->bytes, *count * 2), CFRelease(text);
}
void CGEventKeyboardGetUnicodeString(Ref event, unsigned long most, unsigned long *count, uint16_t *to) { copy_units(ASK("o", H(event)), most, count, to); }
void CGEventPost(uint32_t tap, Ref event) { TELL("o", H(event)); }
Ref SLEventRecordPointer(Ref event) { return H(event); }
void SLEventSetAuthenticationMessage(Ref event, Ref message) { TELL("oo", H(event), H(message)); }
void SLEventPostToPid(int32_t pid, Ref event) { TELL("do", N(pid), H(event)); }
int32_t GetProcessForPID(int32_t pid, uint32_t *serial) { return serial[0] = 0, serial[1] = pid, 0; }
int32_t SLPSPostEventRecordTo(uint32_t *serial, uint8_t *record) {
  // macOS reads on past the length that the record declares.
  if (malloc_usable_size(record) < 0x100) fault("an event record was read past its end");
  return ASK_NUMBER("dn", N(serial[1]), blob(DATA, record, record[4]));
}
void CGEventPostToPid(int32_t pid, Ref event) { TELL("do", N(pid), H(event)); }

Ref CGColorSpaceCreateWithName(Ref name) { return CFRetain(S(name)); }
Ref CGDataProviderCreateWithCFData(Ref data) { return CFRetain(as(DATA, data)); }
Ref CGImageCreate(size_t width, size_t height, size_t component_bits, size_t pixel_bits, size_t row_bytes, Ref space,
                  uint32_t info, Ref provider, const double *decode, bool interpolate, int32_t intent) {
  bool sound = component_bits == 8 && pixel_bits == (info ? 32 : 24) && row_bytes * height == provider->length;
  return sound && !decode && !intent ? ASK("dddo", N(width), N(height), N(pixel_bits / 8), provider) : NULL;
}

MAKER(TISCopyCurrentKeyboardInputSource) MAKER(TISCopyCurrentKeyboardLayoutInputSource)
MAKER(TISCopyCurrentASCIICapableKeyboardLayoutInputSource)
void *TISGetInputSourceProperty(Ref source, Ref key) { return autorelease(ASK("oo", H(source), S(key))); }
uint8_t LMGetKbdType(void) { return 40; }
// A layout is 128 characters for each of the 16 states of Command, Shift, Caps Lock and Option. 0 is none or dead.
int32_t UCKeyTranslate(const uint16_t *layout, uint16_t code, uint16_t action, uint32_t modifiers, uint32_t keyboard,
                       uint32_t options, uint32_t *dead, unsigned long most, unsigned long *count, uint16_t *to) {
  if (modifiers > 15 || code > 127 || keyboard != 40 || !most) return -50;
  return *to = layout[modifiers * 128 + code], *count = *to != 0, 0;
}
