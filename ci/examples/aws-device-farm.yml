# A test spec for AWS Device Farm, on Android phones.
# NOT RUN on Device Farm or on a phone. tests/farms runs its commands against a stand-in for one.
#
# Put the runner from the `android` preset at the top of the test package, as `tileproof`.
# `tileproof-report fleet` takes the folder of the artifacts that you download.
version: 0.1
android_test_host: amazon_linux_2

phases:
  pre_test:
    commands:
      - export ANDROID_SERIAL="$DEVICEFARM_DEVICE_UDID" WORK=/data/local/tmp/tileproof
      - adb shell "rm -rf $WORK && mkdir $WORK"
      - adb shell -T "cat >$WORK/tileproof && chmod +x $WORK/tileproof" <"$DEVICEFARM_TEST_PACKAGE_PATH/tileproof"
  test:
    commands:
      # An adb that is cut off may exit 0, so the verdict is read from the phone.
      - adb shell "cd $WORK && ./tileproof run --out results && echo passed >verdict"
      - adb shell "cat $WORK/verdict" | grep passed
  post_test:
    commands:
      - adb shell -T "tar -cf - -C $WORK results" | tar -xf - -C "$DEVICEFARM_LOG_DIR"

artifacts:
  - $DEVICEFARM_LOG_DIR
