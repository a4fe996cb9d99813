/* Runs one kernel of sectors/ or neighbours/, for a profile. */
void kernel(void);

int main(void)
{
  kernel();
  return 0;
}
