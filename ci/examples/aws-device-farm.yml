# A test spec for AWS Device Farm, on Android phones.
# NOT RUN on Device Farm or on a phone. It follows Device Farm's developer guide, and tests/farms
# runs its commands against a stand-in for a phone.
#
# Add the runner from the `android` preset to the top of any test package that Device Farm takes
# for a custom environment: `zip PACKAGE tileproof`. The package's own tests are not run.
# Unzip each phone's artifacts into a folder of its own, and give those to `tileproof-report fleet`.
version: 0.1
android_test_host: default

phases:
  # All in this phase, because it is the one whose failures mark the test as failed.
  test:
    commands:
      - export ANDROID_SERIAL="$DEVICEFARM_DEVICE_UDID" WORK=/data/local/tmp/tileproof
      - adb shell -n "rm -rf $WORK && mkdir $WORK"
      # Device Farm unpacks a .zip, and leaves an .apk or a .jar as it is.
      - |
        if [ -d "$DEVICEFARM_TEST_PACKAGE_PATH" ]; then
          cat "$DEVICEFARM_TEST_PACKAGE_PATH/tileproof"
        else
          unzip -p "$DEVICEFARM_TEST_PACKAGE_PATH" tileproof
        fi | adb shell -T "cat >$WORK/tileproof && test -s $WORK/tileproof && chmod +x $WORK/tileproof"
      # An adb that is cut off may exit 0, so the verdict is read from the phone.
      - adb shell -n "cd $WORK && ./tileproof run --out results && echo passed >verdict"
      - adb shell -n "cat $WORK/verdict" | grep passed
  post_test:
    commands:
      - adb shell -n -T "tar -cf - -C $WORK results" | tar -xof - -C "$DEVICEFARM_LOG_DIR"

artifacts:
  - $DEVICEFARM_LOG_DIR
