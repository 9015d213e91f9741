package bank.auth

enum class Unlock { GRANTED, TRY_AGAIN, USE_PASSWORD }

interface Sensor {
    val enrolled: Boolean
    suspend fun scan(prompt: String): Boolean
}

// Implements: AUTH-2
class BiometricGate(private val sensor: Sensor) {
    private var misses = 0

    suspend fun unlock(prompt: String = "Log in with your fingerprint or face"): Unlock {
        if (!sensor.enrolled || misses >= MAX_MISSES) return Unlock.USE_PASSWORD
        if (sensor.scan(prompt)) {
            misses = 0
            return Unlock.GRANTED
        }
        misses += 1
        return if (misses >= MAX_MISSES) Unlock.USE_PASSWORD else Unlock.TRY_AGAIN
    }

    fun onPasswordAccepted() {
        misses = 0
    }

    companion object {
        const val MAX_MISSES = 3
    }
}
