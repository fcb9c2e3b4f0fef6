<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="weft.runtime">
  <uses-sdk android:minSdkVersion="28" />
  <application>
    <!-- From Android 12 on, an app can load only those vendor libraries that it names. -->
    <uses-native-library android:name="libOpenCL.so" android:required="false" />
  </application>
</manifest>
